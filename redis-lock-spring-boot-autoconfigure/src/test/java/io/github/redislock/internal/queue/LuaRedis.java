package io.github.redislock.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.redislock.internal.link.Call;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.lib.TwoArgFunction;
import org.luaj.vm2.lib.ZeroArgFunction;
import org.luaj.vm2.lib.jse.JsePlatform;

/** Runs the library's own scripts in this JVM, on a clock that a test moves. It knows commands, and not the protocol. */
final class LuaRedis {
    private final Globals lua = JsePlatform.standardGlobals();
    private final Map<String, LuaValue> compiled = new HashMap<>();

    /** Changes a script's text before it is first run, to plant a bug. */
    UnaryOperator<String> patch = UnaryOperator.identity();

    /** {@code publish} takes the channel and the message, and returns false if the command is refused. */
    LuaRedis(LongSupplier nanos, BiPredicate<String, byte[]> publish) {
        lua.set("clock", new ZeroArgFunction() {
            @Override
            public LuaValue call() {
                // An hour in, so that nobody's arrival is before the beginning of time.
                return valueOf((double) (3_600_000_000L + nanos.getAsLong() / 1000));
            }
        });
        lua.set("publish", new TwoArgFunction() {
            @Override
            public LuaValue call(LuaValue channel, LuaValue message) {
                return publish.test(channel.tojstring(), bytes(message)) ? ONE : tableOf();
            }
        });
        lua.load(new InputStreamReader(LuaRedis.class.getResourceAsStream("commands.lua"), UTF_8), "commands")
                .call();
    }

    List<Object> run(Call call) {
        lua.set("wrote", LuaValue.FALSE);
        LuaValue reply;
        if (call.isSet()) {
            reply = lua.get("set_if_absent")
                    .call(
                            LuaString.valueOf(call.keys()[0]),
                            LuaString.valueOf(call.args()[0]),
                            LuaValue.valueOf((double) call.ttl().toMillis()));
        } else {
            lua.set("KEYS", table(call.keys()));
            lua.set("ARGV", table(call.args()));
            reply = compiled.computeIfAbsent(call.script().text(), text -> lua.load(patch.apply(text), "script"))
                    .call();
        }
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= reply.length(); i++) {
            LuaValue value = reply.get(i);
            values.add(value.type() == LuaValue.TNUMBER ? (Object) value.tolong() : bytes(value));
        }
        return values;
    }

    /** Whether the last call wrote. {@code WAIT} covers nothing else. */
    boolean wrote() {
        return lua.get("wrote").toboolean();
    }

    /** Whether the key has this holder, alone or behind a marker. */
    boolean holds(String key, String value) {
        return lua.get("has_holder")
                .call(LuaValue.valueOf(key), LuaValue.valueOf(value))
                .toboolean();
    }

    boolean exists(String key) {
        return lua.get("redis")
                        .get("call")
                        .call(LuaValue.valueOf("EXISTS"), LuaValue.valueOf(key))
                        .toint()
                == 1;
    }

    void delete(String key) {
        lua.get("redis").get("call").call(LuaValue.valueOf("DEL"), LuaValue.valueOf(key));
    }

    int keyCount() {
        return lua.get("count_keys").call().toint();
    }

    private static LuaTable table(byte[][] strings) {
        return LuaValue.listOf(Arrays.stream(strings).map(LuaString::valueOf).toArray(LuaValue[]::new));
    }

    private static byte[] bytes(LuaValue value) {
        LuaString string = value.checkstring();
        byte[] bytes = new byte[string.length()];
        string.copyInto(0, bytes, 0, bytes.length);
        return bytes;
    }
}
