# Put OGIVE_API_KEYS and OGIVE_REDIS_PASSWORD in a .env file, then: docker compose up -d
name: ogive

# An empty setting has its default.
x-settings: &settings
  OGIVE_REDIS_URL: ${OGIVE_REDIS_URL:-redis://:${OGIVE_REDIS_PASSWORD}@redis:6379/0}
  OGIVE_CA_FILE: ${OGIVE_CA_FILE:+/etc/ogive/ca.pem}
  OGIVE_LOG_FORMAT: ${OGIVE_LOG_FORMAT:-}

x-ogive: &ogive
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["${OGIVE_CA_FILE:-/dev/null}:/etc/ogive/ca.pem:ro"]
  depends_on:
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *ogive
  stop_grace_period: 60s
  environment:
    <<: *settings
    OGIVE_LEASE_SECONDS: ${OGIVE_LEASE_SECONDS:-}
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
      <<: *settings
      OGIVE_API_KEYS: ${OGIVE_API_KEYS:?set it to one or more keys, separated by commas}
      OGIVE_WEBHOOK_HOSTS: ${OGIVE_WEBHOOK_HOSTS:-}
      OGIVE_WEBHOOK_SECRET: ${OGIVE_WEBHOOK_SECRET:-}
      OGIVE_RETENTION_SECONDS: ${OGIVE_RETENTION_SECONDS:-}
      OGIVE_ERASE_SECONDS: ${OGIVE_ERASE_SECONDS:-}
      OGIVE_MAX_BODY_SIZE: ${OGIVE_MAX_BODY_SIZE:-}
      OGIVE_MAX_OPEN_JOBS: ${OGIVE_MAX_OPEN_JOBS:-}
      OGIVE_MAX_OPEN_SECONDS: ${OGIVE_MAX_OPEN_SECONDS:-}
      OGIVE_MAX_ATTEMPTS: ${OGIVE_MAX_ATTEMPTS:-}
      OGIVE_PUBLIC_URL: ${OGIVE_PUBLIC_URL:-}
      # A proxy's requests come from the address of Docker's bridge, which varies. A client that
      # forges X-Forwarded-Proto changes only the links in its own replies.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-*}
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
      # A snapshot would keep deleted jobs on the disk.
      - --save
      - ""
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
