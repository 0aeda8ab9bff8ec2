# cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(squares C)
add_executable(main main.c)

find_package(Brook REQUIRED)
brook_add_sources(main HEADER kernels.br)
