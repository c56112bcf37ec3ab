"""Builds the stand-ins for other packages' interfaces, one for each folder here: build.py PREFIX

Their package.xml is written here, so that no workspace and no rosdep takes them for the real ones.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from runpy import run_path

HERE = Path(__file__).resolve().parent
PACKAGE = """<package format="3">
  <name>NAME</name><version>0.0.0</version><description>A stand-in for tests.</description>
  <maintainer email="trust_planner@example.org">trust_planner project</maintainer>
  <license>Apache-2.0</license><member_of_group>rosidl_interface_packages</member_of_group>
</package>"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(NAME)
find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
file(GLOB files RELATIVE "${PROJECT_SOURCE_DIR}" msg/* srv/* action/*)
rosidl_generate_interfaces(NAME ${files} DEPENDENCIES builtin_interfaces geometry_msgs)
ament_package()
"""

if __name__ == "__main__":
    cmake_install = run_path(str(HERE.parents[1] / "scripts/ros_wheels.py"))["cmake_install"]
    for name in sorted(path.name for path in HERE.glob("[a-z]*") if path.is_dir()):
        with tempfile.TemporaryDirectory() as scratch:
            source = shutil.copytree(HERE / name, Path(scratch, name))
            (source / "package.xml").write_text(PACKAGE.replace("NAME", name))
            (source / "CMakeLists.txt").write_text(CMAKE.replace("NAME", name))
            cmake_install(source, Path(sys.argv[1]), "-DPYTHON_INSTALL_DIR=python")
