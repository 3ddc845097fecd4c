<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.redislock</groupId>
    <artifactId>redis-lock-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redis-lock-fault-run</artifactId>
  <name>redis-lock-fault-run</name>
  <description>Worker JVMs under a seeded schedule of faults, and a checker of their history</description>

  <properties>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.redislock</groupId>
      <artifactId>redis-lock-spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.redislock</groupId>
      <artifactId>redis-lock-fixtures</artifactId>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
    </dependency>
    <dependency>
      <groupId>org.redisson</groupId>
      <artifactId>redisson-spring-data-41</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Giving a number of faults starts the long run. -->
      <id>long-run</id>
      <activation>
        <property>
          <name>faults</name>
        </property>
      </activation>
      <properties>
        <seed>1</seed>
        <topologies>standalone,sentinel,cluster</topologies>
        <client>lettuce</client>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-XX:TieredStopAtLevel=1</argument>
                    <argument>-XX:+UseSerialGC</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>io.github.redislock.faultrun.LongRun</argument>
                    <argument>${faults}</argument>
                    <argument>${seed}</argument>
                    <argument>${topologies}</argument>
                    <argument>${client}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
