# One sensor PC. Copy deploy/example.env to .env first; docs/deployment.md has the rest.
#   docker compose up -d                       the service
#   docker compose --profile grafana up -d     with Grafana
#   docker compose up demo                     the demo alone, which needs no Kinect and no .env
name: depthid

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  cap_drop: [ALL]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-build: &build
  context: .
  target: service
  args: &build-args
    BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}

x-depthid: &depthid
  <<: *container
  build: *build
  init: true
  read_only: true
  tmpfs: [/tmp]
  env_file: [{path: .env, required: false}]

x-redis: &redis
  DEPTHID_REDIS__URL: redis://redis:6379
  DEPTHID_REDIS__PASSWORD: ${DEPTHID_REDIS__PASSWORD:-}

# Every container reads .env for its settings, so each blanks the secrets that are not its own. Blank counts as unset.
x-others-secrets: &others-secrets
  METRICS_TOKEN: ""
  GRAFANA_PASSWORD: ""

x-api-secrets: &api-secrets
  DEPTHID_TOKEN: ""
  DEPTHID_API__METRICS_TOKEN: ""
  DEPTHID_MQTT__USERNAME: ""
  DEPTHID_MQTT__PASSWORD: ""

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

services:
  capture:
    <<: *depthid
    build:
      <<: *build
      target: capture
      args:
        <<: *build-args
        OPENCL_DRIVER: ${OPENCL_DRIVER:-intel-opencl-icd}
      additional_contexts:
        libfreenect2: ${LIBFREENECT2_PREFIX:-/usr/local}
    command: [capture]
    environment:
      <<: [*redis, *others-secrets, *api-secrets]
      DEPTHID_DATA: /var/cache/depthid  # capture stores nothing, but `depthid doctor` wants a writable folder
      DEPTHID_METRICS__HOST: 0.0.0.0
      DEPTHID_METRICS__PORT: 9101
    # A Kinect gets a new device node at each replug, so the container needs the folder and the class, not one node.
    volumes: [/dev/bus/usb:/dev/bus/usb, cache:/var/cache/depthid]
    device_cgroup_rules: ["c 189:* rmw"]
    # Without a GPU to decode depth, libfreenect2 manages 5 frames a second.
    devices: [/dev/dri:/dev/dri]
    group_add: ["${PLUGDEV_GID:-46}", "${RENDER_GID:-44}"]
    depends_on: &after-redis
      redis: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, http://127.0.0.1:9101/healthz]

  identity:
    <<: *depthid
    command: [identity]
    environment:
      <<: [*redis, *others-secrets, *api-secrets]
      DEPTHID_METRICS__HOST: 0.0.0.0
      DEPTHID_METRICS__PORT: 9102
    volumes: [cache:/var/cache/depthid]
    depends_on: *after-redis
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, http://127.0.0.1:9102/healthz]

  api:
    <<: *depthid
    command: [api]
    environment:
      <<: [*redis, *others-secrets]
      DEPTHID_API__HOST: 0.0.0.0
      DEPTHID_API__PORT: 8000
      DEPTHID_API__METRICS_TOKEN: ${METRICS_TOKEN:-}
      DEPTHID_DATA: /data
      DEPTHID_TOKEN: ${DEPTHID_TOKEN:-}
    ports: ["${API_ADDRESS:-127.0.0.1}:${API_PORT:-8000}:8000"]
    volumes: [data:/data, cache:/var/cache/depthid]
    depends_on: *after-redis
    healthcheck: &api-health
      <<: *health
      test: [CMD, curl, -fsS, http://127.0.0.1:8000/healthz]

  redis:
    <<: *container
    image: redis:7.4-alpine
    user: redis
    read_only: true
    # Redis only carries. With persistence off, no body's shape reaches the disk through it.
    command: [redis-server, --port, "6379", --save, "", --appendonly, "no", --requirepass, "${DEPTHID_REDIS__PASSWORD:-}"]
    environment:
      REDISCLI_AUTH: ${DEPTHID_REDIS__PASSWORD:-}
    healthcheck:
      <<: *health
      interval: 2s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  prometheus:
    <<: *container
    image: prom/prometheus:v2.55.1
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --storage.tsdb.retention.size=2GB
      - --web.listen-address=0.0.0.0:9090
    volumes: [./deploy/monitoring:/etc/prometheus:ro, prometheus:/prometheus]
    secrets: [metrics_token]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, "-", http://127.0.0.1:9090/-/healthy]

  grafana:
    <<: *container
    profiles: [grafana]
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/monitoring/grafana/datasource.yml:/etc/grafana/provisioning/datasources/depthid.yml:ro
      - ./deploy/monitoring/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/depthid.yml:ro
      - ./deploy/monitoring/grafana/depthid.json:/etc/grafana/dashboards/depthid.json:ro
      - grafana:/var/lib/grafana
    depends_on: [prometheus]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, "-", http://127.0.0.1:3000/api/health]

  demo:
    <<: *depthid
    profiles: [demo]
    restart: "no"
    command: [demo, --port, "8000"]
    env_file: []
    environment:
      DEPTHID_API__HOST: 0.0.0.0
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]
    volumes: [cache:/var/cache/depthid]
    healthcheck: *api-health

secrets:
  metrics_token:
    environment: METRICS_TOKEN

volumes:
  data:
  cache:
  prometheus:
  grafana:
