# Every part in a container of its own, behind HTTPS. deploy/.env gives DOMAIN and POSTGRES_PASSWORD.
name: marubatsu

x-marubatsu: &marubatsu
  build: {context: .., dockerfile: deploy/Dockerfile, args: {TORCH: "${TORCH:-}"}}
  restart: unless-stopped
  init: true
  environment:
    MARUBATSU_URL: https://${DOMAIN:?Set DOMAIN in deploy/.env}
    DATABASE_URL: postgres://marubatsu:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/marubatsu
    BROKER_URL: redis://redis
    PREDICTOR_URL: http://predictor:8001
    KEEP: ${KEEP:-28}
    SPARE_GB: ${SPARE_GB:-2}
  env_file: [{path: llm.env, required: false}] # the language models that may judge
  # They share the stored files and the secret key through it.
  volumes: ["home:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAM: web:8000
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
  web:
    <<: *marubatsu
    command: serve --no-workers --host 0.0.0.0
  worker:
    <<: *marubatsu
    command: worker --queue default
  trainer:
    <<: *marubatsu
    command: worker --queue gpu
  predictor:
    <<: *marubatsu
    command: predictor --host 0.0.0.0
  backup:
    <<: *marubatsu
    entrypoint: [sh, -c, "while :; do /back-up /backups; sleep 6h; done"]
    volumes: ["home:/data", "backups:/backups", "./back-up:/back-up:ro"]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: marubatsu
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, marubatsu], interval: 3s, retries: 20}
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # the database has all that matters

volumes: {home: {}, backups: {}, database: {}, certificates: {}}
