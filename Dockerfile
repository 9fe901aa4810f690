# The same Python and pinned versions that the tests run on.
FROM python:3.11-slim-bookworm

WORKDIR /opt/eventdetect
COPY pyproject.toml constraints.txt ./
RUN pip install --no-cache-dir --constraint constraints.txt uv \
    && uv pip install --system --no-cache --compile-bytecode --constraints constraints.txt \
        --requirements pyproject.toml --extra airflow
COPY . .
RUN uv pip install --system --no-cache --compile-bytecode --no-deps --editable . \
    && python -m compileall -q eventdetect plugins deploy

# A new volume takes its owner and mode from the folder that it is mounted on.
ENV DEPLOY_FOLDER=/var/lib/eventdetect
RUN useradd --create-home --uid 50000 eventdetect \
    && install -d -o eventdetect -m 700 $DEPLOY_FOLDER $DEPLOY_FOLDER/secrets $DEPLOY_FOLDER/home $DEPLOY_FOLDER/logs
USER eventdetect
ENTRYPOINT ["python", "-m", "deploy"]
