"""Running eventdetect on Airflow. Docker Compose, `make airflow` and the tests all start it through this package."""
