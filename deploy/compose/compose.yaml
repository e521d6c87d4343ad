# Akin beside Orthanc, with NATS and the OHIF viewer, for one machine:
#
#	./make-secrets.sh && docker compose up --build --detach
#
# Traffic is plain, so every port is published on loopback alone.
name: akin

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]

x-confined: &confined
  <<: *service
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]

services:
  akin:
    <<: *confined
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
      args:
        ENCODER: ${ENCODER:-no}
    depends_on: [nats, orthanc]
    ports: ["127.0.0.1:8470:8470"]
    secrets: [nats-token, orthanc-password]
    stop_grace_period: 30s
    volumes:
      - ./akin.toml:/etc/akin/akin.toml:ro
      - akin:/var/lib/akin

  nats:
    <<: *confined
    image: nats:2.14.8-alpine
    command: [--config, /etc/nats/nats.conf]
    secrets: [nats-authorization.conf]
    volumes:
      - ./nats.conf:/etc/nats/nats.conf:ro
      - nats:/data

  # The image writes to its root as it starts, and merges /run/secrets/*.json into the configuration.
  orthanc:
    <<: *service
    image: orthancteam/orthanc:26.4.2
    ports: ["127.0.0.1:8042:8042", "127.0.0.1:4242:4242"]
    secrets: [orthanc-users.json]
    volumes:
      - ./orthanc.json:/etc/orthanc/orthanc.json:ro
      - orthanc:/var/lib/orthanc/db

  # The image's own entry point would overwrite nginx's configuration.
  ohif:
    <<: *confined
    image: ohif/app:v3.13.10
    entrypoint: [nginx, -g, "daemon off;"]
    depends_on: [orthanc]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./ohif.conf:/etc/nginx/conf.d/default.conf:ro
      - ./app-config.js:/etc/ohif/app-config.js:ro
      - ../../plugin/ohif/akin.js:/etc/ohif/akin.js:ro

secrets:
  nats-token: {file: secrets/nats-token}
  nats-authorization.conf: {file: secrets/nats-authorization.conf}
  orthanc-password: {file: secrets/orthanc-password}
  orthanc-users.json: {file: secrets/orthanc-users.json}

volumes:
  akin:
  nats:
  orthanc:
