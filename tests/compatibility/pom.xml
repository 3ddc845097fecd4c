<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <!-- Not one of the parent's modules: ./run builds it against the packaged jars and their published POMs. -->
  <parent>
    <groupId>io.github.redislock</groupId>
    <artifactId>redis-lock-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redis-lock-compatibility</artifactId>
  <name>redis-lock-compatibility</name>
  <description>An application that depends on the starter alone, for each version of Spring Boot and Java</description>

  <properties>
    <!-- Replaced to list what Boot's own Redis starter brings. -->
    <starter.group>io.github.redislock</starter.group>
    <starter.name>redis-lock-spring-boot-starter</starter.name>
    <starter.version>${project.version}</starter.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>${starter.group}</groupId>
      <artifactId>${starter.name}</artifactId>
      <version>${starter.version}</version>
    </dependency>
    <dependency>
      <!-- The parent asks for it, and Boot 3.5 does not manage its version. -->
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.0</version>
    </dependency>
    <dependency>
      <groupId>io.github.redislock</groupId>
      <artifactId>redis-lock-fixtures</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <argLine>-XX:TieredStopAtLevel=1</argLine>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <classpathDependencyExcludes>redis.clients:jedis</classpathDependencyExcludes>
              <systemPropertyVariables>
                <expected.client>Lettuce</expected.client>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>jedis</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <classpathDependencyExcludes>io.lettuce:lettuce-core</classpathDependencyExcludes>
              <systemPropertyVariables>
                <expected.client>Jedis</expected.client>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
