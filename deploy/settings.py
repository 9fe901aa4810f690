"""A deployment's secrets, and the settings that it gives Airflow."""

import base64
import json
import os
from collections.abc import Mapping
from pathlib import Path
from secrets import token_bytes, token_hex

PROJECT = Path(__file__).parents[1]


class Deployment:
    """Described by the DEPLOY_ variables, which docker-compose.yaml and `deploy.local` set."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self.variables = variables
        self.folder = Path(variables["DEPLOY_FOLDER"])
        self._secrets = self.folder / "secrets"

    @property
    def celery(self) -> bool:
        return "celery" in self.variables.get("DEPLOY_PROFILES", "").split(",")

    def make_secrets(self) -> None:
        """Draw those that do not exist yet, so that no two deployments share one."""
        self._secrets.mkdir(mode=0o700, parents=True, exist_ok=True)
        drawn = {
            name: token_hex(32) for name in ("postgres", "airflow", "eventdetect", "reader", "broker", "jwt", "api")
        }
        drawn["fernet"] = base64.urlsafe_b64encode(token_bytes(32)).decode()
        drawn["users.json"] = json.dumps({"admin": token_hex(12)})
        for name, secret in drawn.items():
            if not (self._secrets / name).exists():
                self._write(name, secret)

    def secret(self, name: str) -> str:
        return (self._secrets / name).read_text().strip()

    def admin_password(self) -> str:
        return str(json.loads(self.secret("users.json"))["admin"])

    def database_url(self, role: str, database: str | None = None, scheme: str = "postgresql") -> str:
        return f"{scheme}://{role}:{self.secret(role)}@{self.variables['DEPLOY_POSTGRES']}/{database or role}"

    def environment(self) -> dict[str, str]:
        """For every process. Variables that are already set win, so any of Airflow's settings can be changed."""
        settings = {
            "API__SECRET_KEY": self.secret("api"),
            "API_AUTH__JWT_SECRET": self.secret("jwt"),
            "CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "CORE__DAGS_FOLDER": str(PROJECT / "dags"),
            "CORE__DEFAULT_TASK_RETRY_DELAY": "60",
            "CORE__EXECUTION_API_SERVER_URL": f"http://{self.variables['DEPLOY_API']}/execution/",
            "CORE__EXECUTOR": "CeleryExecutor" if self.celery else "LocalExecutor",
            "CORE__FERNET_KEY": self.secret("fernet"),
            "CORE__LOAD_EXAMPLES": "False",
            "CORE__PARALLELISM": "64" if self.celery else "8",
            "CORE__PLUGINS_FOLDER": str(PROJECT / "plugins"),
            "CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self._secrets / "users.json"),
            "CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin",  # A name and a role.
            "DATABASE__SQL_ALCHEMY_CONN": self.database_url("airflow", scheme="postgresql+psycopg2"),
            "LOGGING__BASE_LOG_FOLDER": str(self.folder / "logs"),
        }
        if self.celery:
            settings["CELERY__BROKER_URL"] = f"redis://:{self.secret('broker')}@{self.variables['DEPLOY_BROKER']}/0"
            settings["CELERY__WORKER_CONCURRENCY"] = "4"
        return {
            **{f"AIRFLOW__{name}": value for name, value in settings.items()},
            **self.variables,
            "AIRFLOW_HOME": str(self.folder / "airflow"),
            "AIRFLOW_CONN_EVENTDETECT": json.dumps(self._connection()),
            "EVENTDETECT_HOME": str(self.folder / "home"),
        }

    def _connection(self) -> dict[str, object]:
        """The Connection `eventdetect`, with the fields of Airflow's form."""
        host, _, port = self.variables["DEPLOY_POSTGRES"].rpartition(":")
        log_in = {"login": "eventdetect", "password": self.secret("eventdetect"), "schema": "eventdetect"}
        return {"conn_type": "postgres", "host": host, "port": int(port), "extra": {"connect_timeout": 10}} | log_in

    def _write(self, name: str, text: str) -> None:
        draft = self._secrets / f"{name}.new"
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(text)
        draft.replace(self._secrets / name)
