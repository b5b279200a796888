apiVersion: 1
providers:
  - name: depthid
    type: file
    options: {path: /etc/grafana/dashboards}
