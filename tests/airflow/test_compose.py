"""docker-compose.yaml as Compose itself reads it. No Docker engine is needed."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from deploy.settings import PROJECT, Deployment


def services(**variables):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("needs Docker Compose: sh deploy/install.sh compose")
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ} | variables
    command = [*compose, "--env-file", os.devnull, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=PROJECT, env=environment))["services"]


def settings_of(service, folder):
    deployment = Deployment(service["environment"] | {"DEPLOY_FOLDER": str(folder)})
    deployment.make_secrets()
    return deployment.environment()


def test_it_starts_with_no_variable_set(tmp_path):
    found = services()
    assert set(found) == {"secrets", "postgres", "prepare", "api-server", "scheduler", "dag-processor", "triggerer"}
    assert settings_of(found["scheduler"], tmp_path)["AIRFLOW__CORE__EXECUTOR"] == "LocalExecutor"


def test_the_celery_profile_adds_workers_and_switches_the_scheduler_to_them(tmp_path):
    found = services(COMPOSE_PROFILES="celery")
    assert found["worker"]["scale"] == 2
    assert found["worker"]["volumes"] == found["scheduler"]["volumes"] == found["api-server"]["volumes"]
    settings = settings_of(found["scheduler"], tmp_path)
    assert settings["AIRFLOW__CORE__EXECUTOR"] == "CeleryExecutor"
    assert settings["AIRFLOW__CELERY__BROKER_URL"].endswith("@valkey:6379/0")


def test_servers_are_checked_published_on_loopback_and_given_no_password():
    for name, service in services(COMPOSE_PROFILES="celery").items():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert ("healthcheck" in service) == ("restart" in service), name
        assert all(key.startswith("DEPLOY_") or key.endswith("_FILE") for key in service.get("environment", {})), name


def test_secrets_are_private_kept_and_never_the_same_twice(tmp_path):
    def draw(folder):
        subprocess.run([sys.executable, "-m", "deploy", "secrets"], env={"DEPLOY_FOLDER": folder}, cwd=PROJECT)
        files = list((folder / "secrets").iterdir())
        assert {path.stat().st_mode & 0o077 for path in files} == {0}
        return sorted(path.read_text() for path in files)

    first, second = draw(tmp_path / "first"), draw(tmp_path / "second")
    assert draw(tmp_path / "first") == first
    assert len({*first, *second}) == 2 * len(first)
