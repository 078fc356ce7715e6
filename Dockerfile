# Any image with Python 3.11 or newer as `python3`, and its venv module.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN python3 -m venv /opt/topk
# The dependencies come first, so that a change to the essay does not install them again.
COPY pyproject.toml constraints.txt ./
RUN python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && /opt/topk/bin/pip install --constraint constraints.txt --requirement requirements.txt
COPY . .
RUN /opt/topk/bin/pip install --no-deps .

FROM ${BASE}
COPY --from=build /opt/topk /opt/topk
ENV PATH=/opt/topk/bin:$PATH \
    JAX_COMPILATION_CACHE_DIR=/opt/topk/compiled \
    TOPK_ADDRESS=0.0.0.0 \
    PORT=5006
WORKDIR /
RUN python -m app.page && chmod -R a+rX /opt/topk/compiled \
    && useradd --uid 10001 --no-create-home --home-dir /tmp topk
USER 10001
EXPOSE 5006
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['PORT']); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["topk-explainer"]
CMD ["serve"]
