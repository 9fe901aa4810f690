"""The start-up script: python -m deploy COMMAND.

secrets                      draw the passwords and keys that are missing
prepare                      create or upgrade the databases
api-server | scheduler | dag-processor | triggerer | worker    become that part of Airflow
health PART                  succeed if that part is alive
log-in                       print the passwords that people need
airflow ... | eventdetect ...    run that command on this deployment
"""

import json
import os
import socket
import sys
from pathlib import Path
from typing import NoReturn
from urllib.request import ProxyHandler, build_opener

from deploy.settings import Deployment


def main(deployment: Deployment, arguments: list[str]) -> None:
    # Airflow's log servers listen on every interface. They are not needed, as all parts share the folder of logs.
    match arguments:
        case ["secrets"]:
            deployment.make_secrets()
        case ["prepare"]:
            prepare(deployment)
        case ["api-server"]:
            host = deployment.variables.get("DEPLOY_LISTEN", "127.0.0.1")
            port = deployment.variables["DEPLOY_API"].rpartition(":")[2]
            become(deployment, "airflow", "api-server", "--host", host, "--port", port)
        case ["scheduler" | "triggerer" as part]:
            become(deployment, "airflow", part, "--skip-serve-logs")
        case ["dag-processor"]:
            become(deployment, "airflow", "dag-processor")
        case ["worker", *options]:
            if not deployment.celery:
                sys.exit("Workers get no tasks unless the scheduler knows of them: set COMPOSE_PROFILES=celery.")
            become(deployment, "airflow", "celery", "worker", "--skip-serve-logs", *options)
        case ["health", "worker"]:
            app = "--app=airflow.providers.celery.executors.celery_executor.app"
            become(deployment, "celery", app, "inspect", "ping", f"--destination=celery@{socket.gethostname()}")
        case ["health", part]:
            sys.exit(not is_healthy(deployment, part))
        case ["log-in"]:
            print(log_in(deployment))
        case ["airflow" | "eventdetect", *_]:
            become(deployment, *arguments)
        case _:
            sys.exit(__doc__)


def prepare(deployment: Deployment) -> None:
    from deploy import databases
    from eventdetect.errors import EventDetectError
    from eventdetect.store.database import Database

    databases.create(deployment)
    try:
        Database(deployment.database_url("eventdetect"))
    except EventDetectError as error:
        sys.exit(f"eventdetect: {error}")
    become(deployment, "airflow", "db", "migrate")


def become(deployment: Deployment, program: str, *arguments: str) -> NoReturn:
    environment = deployment.environment()
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment.get('PATH', os.defpath)}"
    if program == "eventdetect":
        environment["EVENTDETECT_DB"] = deployment.database_url("eventdetect")
    os.execvpe(program, [program, *arguments], environment)


def is_healthy(deployment: Deployment, part: str) -> bool:
    address = f"http://{deployment.variables['DEPLOY_API']}/api/v2/monitor/health"
    try:
        with build_opener(ProxyHandler({})).open(address, timeout=10) as reply:
            health = json.load(reply)
    except OSError:
        return False
    return bool(health["metadatabase" if part == "api-server" else part.replace("-", "_")]["status"] == "healthy")


def log_in(deployment: Deployment) -> str:
    return (
        f"Airflow log-in    admin / {deployment.admin_password()}\n"
        f"Read-only SQL     reader / {deployment.secret('reader')}, database eventdetect"
    )


if __name__ == "__main__":
    main(Deployment(os.environ), sys.argv[1:])
