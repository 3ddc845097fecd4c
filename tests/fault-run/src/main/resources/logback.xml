<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0} %message %replace(%exception{0}){'\n', ' '}%nopex%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="out"/>
  </root>
</configuration>
