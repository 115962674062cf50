# From the repository's root: docker build -f deploy/Dockerfile -t marubatsu .
FROM python:3.11-slim-bookworm

# --build-arg TORCH=cpu takes torch without CUDA.
ARG TORCH
RUN --mount=type=bind,target=/source \
    /source/tools/install /opt/marubatsu --no-cache-dir /source \
    && useradd --uid 10001 --create-home marubatsu \
    && install -d -o marubatsu -g marubatsu -m 700 /data /backups

USER 10001
ENV PATH=/opt/marubatsu/bin:$PATH MARUBATSU_HOME=/data HF_HOME=/data/encoders
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["marubatsu"]
CMD ["serve", "--host", "0.0.0.0"]
