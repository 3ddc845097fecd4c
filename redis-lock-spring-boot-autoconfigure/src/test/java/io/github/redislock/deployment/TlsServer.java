package io.github.redislock.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.redislock.fixtures.ChildJvm;
import io.github.redislock.fixtures.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A server with a TLS port that demands a client certificate. Both sides use one self-signed certificate. */
final class TlsServer implements AutoCloseable {
    private static final String PASSWORD = "secret";

    final RedisServer redis;
    private final int port = RedisServer.freePort();
    private final Path directory = Files.createTempDirectory("redis-lock-tls");
    private final Path certificate = directory.resolve("certificate.pem");
    private final Path key = directory.resolve("key.pem");

    TlsServer() throws IOException, GeneralSecurityException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-genkeypair", "-storepass", PASSWORD));
        command.addAll(List.of("-keystore store.p12 -keyalg EC -dname CN=test -ext san=ip:127.0.0.1".split(" ", -1)));
        assertThat(ChildJvm.start(new ProcessBuilder(command).directory(directory.toFile()))
                        .awaitExit())
                .isZero();
        KeyStore store = KeyStore.getInstance(directory.resolve("store.p12").toFile(), PASSWORD.toCharArray());
        writePem(certificate, "CERTIFICATE", store.getCertificate("mykey").getEncoded());
        writePem(
                key,
                "PRIVATE KEY",
                store.getKey("mykey", PASSWORD.toCharArray()).getEncoded());
        redis = RedisServer.start(
                "--tls-port",
                "" + port,
                "--tls-key-file",
                key.toString(),
                "--tls-cert-file",
                certificate.toString(),
                "--tls-ca-cert-file",
                certificate.toString());
    }

    private static void writePem(Path file, String kind, byte[] der) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(der);
        Files.writeString(file, "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(kind, text));
    }

    BootApplication application(String clientType) {
        return new BootApplication(
                "client-type=" + clientType,
                "host=" + RedisServer.HOST,
                "port=" + port,
                "ssl.bundle=redis",
                "spring.ssl.bundle.pem.redis.keystore.certificate=" + certificate.toUri(),
                "spring.ssl.bundle.pem.redis.keystore.private-key=" + key.toUri(),
                "spring.ssl.bundle.pem.redis.truststore.certificate=" + certificate.toUri());
    }

    @Override
    public void close() throws IOException {
        redis.close();
        FileSystemUtils.deleteRecursively(directory);
    }
}
