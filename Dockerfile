# cavemem's MCP server, on stdio. docs/ides.md says how to run it, and how far it was tested.
FROM python:3.13-slim AS build
# Such as "[semantic]" or "[semantic,team]".
ARG EXTRAS=""
COPY pyproject.toml README.md LICENSE cavemem.pth /src/
COPY cavemem/ /src/cavemem/
COPY plugins/ /src/plugins/
RUN python -m venv /opt/cavemem && /opt/cavemem/bin/pip install --no-cache-dir /src"$EXTRAS"

FROM python:3.13-slim
COPY --from=build /opt/cavemem /opt/cavemem
# Any user may write here, so that the container can run as the owner of a mounted store.
RUN mkdir -p /data && chmod 1777 /data
ENV CAVEMEM_HOME=/data HF_HOME=/data/models
USER 1000
VOLUME /data
ENTRYPOINT ["/opt/cavemem/bin/cavemem", "mcp"]
