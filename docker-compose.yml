# Put OGIVE_API_KEYS and OGIVE_REDIS_PASSWORD in a .env file, then: docker compose up -d
name: ogive

x-store-url: &store-url
  OGIVE_REDIS_URL: redis://:${OGIVE_REDIS_PASSWORD:?set it to letters and digits}@redis:6379/0

x-ogive: &ogive
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *ogive
  stop_grace_period: 60s
  environment:
    <<: *store-url
    OGIVE_HEARTBEAT_FILE: /tmp/heartbeat
  healthcheck:
    test: ["CMD-SHELL", "find /tmp/heartbeat -newermt '30 seconds ago' | grep -q ."]
    interval: 15s
    start_period: 120s

services:
  api:
    <<: *ogive
    command: ["api", "--host", "0.0.0.0"]
    environment:
      <<: *store-url
      OGIVE_API_KEYS: ${OGIVE_API_KEYS:?set it to one or more keys, separated by commas}
      OGIVE_WEBHOOK_HOSTS: ${OGIVE_WEBHOOK_HOSTS:-}
      OGIVE_WEBHOOK_SECRET: ${OGIVE_WEBHOOK_SECRET:-}
      OGIVE_RETENTION_SECONDS: ${OGIVE_RETENTION_SECONDS:-}
    # Keys travel in plain HTTP, so only a proxy on this machine is let in by default.
    ports: ["${OGIVE_BIND:-127.0.0.1}:8000:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz", timeout=3)
      interval: 15s
      start_period: 30s

  worker:
    <<: *worker
    command: ["worker"]
    deploy:
      replicas: ${OGIVE_WORKERS:-2}

  express:
    <<: *worker
    command: ["worker", "--express"]

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${OGIVE_REDIS_PASSWORD:?set it to letters and digits}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - ${OGIVE_REDIS_MEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${OGIVE_REDIS_PASSWORD:?set it to letters and digits}
    volumes: ["store:/data"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

volumes:
  store:
