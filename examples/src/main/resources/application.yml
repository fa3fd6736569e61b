spring:
  datasource:
    url: ${ORDERS_DATABASE_URL}
