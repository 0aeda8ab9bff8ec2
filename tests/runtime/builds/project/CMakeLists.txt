cmake_minimum_required(VERSION 3.21)
project(project C CXX)
find_package(Brook 0.1 REQUIRED)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE include)

add_library(kernels STATIC)
brook_add_sources(kernels HEADER left/same.br right/same.br)
target_compile_definitions(kernels PRIVATE "TENS=(10 + 10)")
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:C>:-Wall>)
target_link_libraries(kernels settings)

add_executable(program caller.cpp)
target_link_libraries(program PRIVATE kernels)
