# Edit canary.toml. Put ADDRESS (this host's own) and POSTGRES_PASSWORD (letters and digits) in
# .env. Then:
#   docker compose up -d
#   docker compose exec canary canary doctor
services:
  canary:
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      CANARY_DATABASE_URL: postgresql://canary:${POSTGRES_PASSWORD:?}@database/canary
    ports:
      - ${ADDRESS:?}:53:8053/udp
      - ${ADDRESS:?}:53:8053/tcp
      - ${ADDRESS:?}:80:8080
      - ${ADDRESS:?}:443:8443
      - 127.0.0.1:8470:8470
    volumes:
      - ./canary.toml:/etc/canary/canary.toml:ro
      - data:/var/lib/canary
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8470/healthz"]
    depends_on:
      database: {condition: service_healthy}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: canary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, canary]
      interval: 2s
      retries: 30

volumes:
  data:
  database:
