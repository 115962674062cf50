# Gives the trainer the first GPU: docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  trainer:
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["0"], capabilities: [gpu]}]
