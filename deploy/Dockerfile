# From the root of the checkout: docker build -f deploy/Dockerfile -t crawlbeat .
FROM python:3.14-slim AS build
ARG EXTRAS=postgresql,mysql,celery,sqs
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/crawlbeat \
    && /opt/crawlbeat/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.14-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/crawlbeat crawlbeat
COPY --from=build /opt/crawlbeat /opt/crawlbeat
ENV PATH=/opt/crawlbeat/bin:$PATH CRAWLBEAT_HOME=/var/lib/crawlbeat PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /var/lib/crawlbeat
VOLUME /var/lib/crawlbeat
EXPOSE 8000
ENTRYPOINT ["crawlbeat"]
CMD ["serve", "--host", "0.0.0.0"]
