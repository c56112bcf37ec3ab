# Untested: see "What is tested" in docs/install.md. `.ci/run` is the project's check.
name: ROS 2 Jazzy

on: [push, pull_request]

permissions:
  contents: read

jobs:
  colcon:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/trust_planner
      - name: Install the dependencies
        run: |
          apt-get update
          apt-get install -y python3-venv ros-jazzy-turtlesim ros-jazzy-ros-gz
          rosdep update --rosdistro jazzy
          rosdep install -y --rosdistro jazzy --from-paths src --ignore-src
          python3 -m venv --system-site-packages /opt/venv
          /opt/venv/bin/pip install 'numpy<2' 'coverage>=7.6.1' './src/trust_planner[symk]'
          /opt/venv/bin/pip uninstall -y trust-planner
      - name: Build and test
        run: |
          source /opt/ros/jazzy/setup.bash
          source /opt/venv/bin/activate
          python3 -m colcon build
          python3 -m colcon test --event-handlers console_direct+ --return-code-on-test-failure
          python3 -m colcon test-result --verbose
