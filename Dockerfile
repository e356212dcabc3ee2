# The images of docker-compose.yml. Each runs as user 10001, who owns its data folders: a new
# volume takes its owner from the folder that it covers.

FROM caddy:2.11.2-alpine AS proxy
RUN install -d -o 10001 -g 10001 -m 700 /state
USER 10001:10001

FROM chrislusf/seaweedfs:4.18 AS store
USER root
# That file would put the names of all files in /data, outside the volume.
RUN rm -f /etc/seaweedfs/filer.toml && install -d -o 10001 -g 10001 -m 700 /state
USER 10001:10001
WORKDIR /state
# The image's own script would add options to the command.
ENTRYPOINT []

FROM python:3.11-bookworm AS build
RUN python -m venv /opt/glossa
# PyPI's torch brings CUDA. https://download.pytorch.org/whl/cpu saves some gigabytes.
ARG TORCH_INDEX=https://pypi.org/simple
ARG PIP_INDEX_URL=https://pypi.org/simple
RUN /opt/glossa/bin/pip install --no-cache-dir --index-url "$TORCH_INDEX" torch torchvision
COPY . /source
RUN /opt/glossa/bin/pip install --no-cache-dir /source

FROM python:3.11-slim-bookworm AS glossa
# The font is for the figures of reports in Chinese, and curl for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data/home glossa \
    && install -d -o glossa -g glossa -m 700 /data /data/home /backups
COPY --from=build /opt/glossa /opt/glossa
ENV PATH=/opt/glossa/bin:$PATH GLOSSA_DATA=/data
USER 10001:10001
WORKDIR /data
CMD ["glossa", "--help"]
