# The targets are the services of docker-compose.yml. Add a line for each further sensor PC.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# Alerts reach nobody until there is an Alertmanager: see alertmanager.example.yml.
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: [alertmanager:9093]

scrape_configs:
  - job_name: capture
    static_configs:
      - targets: [capture:9101]

  - job_name: identity
    static_configs:
      - targets: [identity:9102]

  - job_name: api
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: [api:8000]
