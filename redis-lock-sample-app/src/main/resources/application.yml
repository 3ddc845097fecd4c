redis-lock:
  key-prefix: "sample:lock:"
  ttl: 30s
  retry:
    timeout: 5s
  commit-guard:
    enabled: true
    initialize-schema: always

server:
  address: 127.0.0.1

spring:
  application.name: redis-lock-sample
  main.banner-mode: "off"
  sql.init.mode: always
  jackson:
    deserialization.accept-float-as-int: false
    write.write-bigdecimal-as-plain: true

management:
  endpoints.web.exposure.include: health, prometheus, redislocks

logging:
  level.root: warn
