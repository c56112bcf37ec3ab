cmake_minimum_required(VERSION 3.20)
project(trust_planner)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs)

# The generator installs a Python package of our name, with an empty __init__.py. The library goes
# into the same folder, and both copies of that file are the library's, so neither can win wrongly.
configure_file(${PROJECT_NAME}/__init__.py
  rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}"
  PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE PATTERN "*.nb?" EXCLUDE)

# The command runs under the Python that built it, which has the dependencies.
configure_file(cmake/trust-planner.in bin/trust-planner @ONLY)
install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/trust-planner" DESTINATION bin)
install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/trust-planner" DESTINATION lib/${PROJECT_NAME})

install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 1800 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

  # ROS from PyPI has no launch_testing. There, pytest runs the same checks on plain processes.
  find_package(launch_testing_ament_cmake QUIET)
  if(launch_testing_ament_cmake_FOUND)
    foreach(name builtin gazebo turtlesim)
      add_launch_test(test/ros/demo/launch_tests/${name}.test.py TARGET launch_${name}
        TIMEOUT 900 APPEND_ENV "PYTHONPATH=${PROJECT_SOURCE_DIR}/test")
    endforeach()
  else()
    message(WARNING "launch_testing_ament_cmake is not installed: the launch tests are left out.")
  endif()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
