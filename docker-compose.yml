# Glossa on PostgreSQL, Redis and an S3 store, behind a TLS proxy. See docs/operations.md.
#
#   scripts/configure glossa.example.org    writes .env, with new passwords
#   docker compose up --detach --wait       add --profile gpu before "up" for the GPU worker
name: glossa

x-service: &service
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [inside]
  logging:
    driver: local

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m
  start_interval: 2s

x-settings: &settings
  GLOSSA_DATA: /data
  GLOSSA_URL: https://${GLOSSA_HOST:?run scripts/configure}${GLOSSA_PORT:+:${GLOSSA_PORT}}
  GLOSSA_SECRET_KEY: ${GLOSSA_SECRET_KEY:?run scripts/configure}
  DATABASE_URL: postgres://glossa:${POSTGRES_PASSWORD:?run scripts/configure}@postgres:5432/glossa
  REDIS_URL: redis://:${REDIS_PASSWORD:?run scripts/configure}@redis:6379/0
  GLOSSA_STORAGE_URL: s3://glossa:${S3_SECRET:?run scripts/configure}@glossa?endpoint=http://store:8333
  # Only the proxy brings requests here, and it replaces a client's own X-Forwarded-For.
  GLOSSA_PROXIES: "*"
  GLOSSA_LOG_LEVEL: ${GLOSSA_LOG_LEVEL:-info}
  # These pass on from .env, where they are set.
  GLOSSA_CACHE_GB:
  GLOSSA_IDLE_MINUTES:
  GLOSSA_JOB_LEASE:
  GLOSSA_JOB_SILENCE_MINUTES:
  GLOSSA_METRICS_TOKEN:
  GLOSSA_TIME_ZONE:
  GLOSSA_WEIGHTS:
  HF_ENDPOINT:
  OMP_NUM_THREADS:

x-glossa: &glossa
  <<: *service
  image: glossa
  pull_policy: never
  user: "10001:10001"
  environment: *settings
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    store: {condition: service_healthy}

x-web: &web
  <<: *glossa
  command: [glossa, serve, --no-workers, --processes, "${GLOSSA_PROCESSES:-2}", --host, 0.0.0.0, --port, "8000"]
  healthcheck:
    <<: *check
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]

x-worker: &worker
  <<: *glossa
  # The way out is for downloading pretrained weights.
  networks: [inside, outside]
  # A training writes its checkpoint before it stops.
  stop_grace_period: 30s
  healthcheck:
    <<: *check
    test: [CMD, glossa, health, --worker]

x-weights: &weights ./deploy/weights:/weights:ro
x-backups: &backups ${GLOSSA_BACKUP_FOLDER:-backups}:/backups

services:
  proxy:
    <<: *service
    image: glossa-proxy
    build: {context: ., target: proxy}
    user: "10001:10001"
    # Caddy's program file asks for it, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      GLOSSA_HOST: ${GLOSSA_HOST:?run scripts/configure}
      GLOSSA_TLS: ${GLOSSA_TLS:-internal}
      XDG_CONFIG_HOME: /state/config
      XDG_DATA_HOME: /state/data
    ports: ["${GLOSSA_PORT:-443}:8443"]
    networks: [inside, outside]
    volumes:
      - proxy:/state
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - ./deploy/certificates:/certificates:ro
    depends_on:
      web-1: {condition: service_healthy}
      web-2: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080"]

  migrate:
    <<: *glossa
    build:
      context: .
      target: glossa
      args: [PIP_INDEX_URL, TORCH_INDEX]
    pull_policy: missing
    restart: "no"
    command: [glossa, migrate]
    volumes: [migrate:/data]
    depends_on:
      postgres: {condition: service_healthy}
      store: {condition: service_healthy}

  web-1:
    <<: *web
    volumes: [web-1:/data, *backups]
  web-2:
    <<: *web
    volumes: [web-2:/data, *backups]

  quick:
    <<: *worker
    command: [glossa, worker, --queue, quick, --device, cpu]
    # It catches the ledger of erasures up, when a web process could not.
    volumes: [quick:/data, *weights, *backups]
  train-1:
    <<: *worker
    command: [glossa, worker, --queue, train, --device, cpu]
    volumes: [train-1:/data, *weights]
  train-2:
    <<: *worker
    command: [glossa, worker, --queue, train, --device, cpu]
    volumes: [train-2:/data, *weights]
  train-gpu:
    <<: *worker
    profiles: [gpu]
    command: [glossa, worker, --queue, train, --device, "cuda:0"]
    volumes: [train-gpu:/data, *weights]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    shm_size: 256mb
    stop_grace_period: 1m
    command:
      - postgres
      - --listen_addresses=0.0.0.0
      - --max_connections=200
      # Statements and the details of errors quote values, such as a patient's code.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      PGDATA: /var/lib/postgresql/data
      POSTGRES_USER: glossa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run scripts/configure}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, glossa]

  redis:
    <<: *service
    image: redis:7.2
    user: redis
    # Its messages only wake workers up, so it keeps nothing.
    command: [redis-server, --bind, 0.0.0.0, --save, "", --requirepass, "${REDIS_PASSWORD:?run scripts/configure}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run scripts/configure}
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, ping]

  store:
    <<: *service
    image: glossa-store
    build: {context: ., target: store}
    user: "10001:10001"
    stop_grace_period: 30s
    command:
      - weed
      - server
      - -dir=/state
      # Only the S3 port asks for keys, so the others stay inside this container.
      - -ip=127.0.0.1
      - -master.port=9333
      - -volume.port=9334
      - -filer.port=9335
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.electionTimeout=100ms
      - -master.volumeSizeLimitMB=1024
      - -volume.max=20000
      - -volume.preStopSeconds=0
      # A deleted file's bytes stay in its volume until that is compacted.
      - -master.garbageThreshold=0.00001
    environment:
      AWS_ACCESS_KEY_ID: glossa
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run scripts/configure}
    volumes: [store:/state]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

networks:
  inside: {internal: true}
  outside:

volumes:
  backups:
  migrate:
  postgres:
  proxy:
  quick:
  store:
  train-1:
  train-2:
  train-gpu:
  web-1:
  web-2:
