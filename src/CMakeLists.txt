if(PENDSWEEP_PORTABLE)
  set(instruction_sets portable)
else()
  set(instruction_sets sse2 avx2 avx512)
endif()
set(portable_flags -DKERNEL_LANES=2)
set(sse2_flags -DKERNEL_LANES=2)
set(avx2_flags -DKERNEL_LANES=4 -mavx2 -mfma)
set(avx512_flags -DKERNEL_LANES=8 -mavx512f -mavx512dq -mfma)
# A step is long chains of dependent operations, which GCC interleaves only if asked.
set(interleaving "$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

# Each folder is a layer, built on the one named before it.  Its include path holds a link to itself and to
# those below, so the compiler refuses a header from above.  Files named *_kernel.c are compiled once for each
# instruction set.  The further arguments are the libraries that this layer alone may use.
set(below "")
set(objects "")
macro(add_layer layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.c)
  file(GLOB kernels CONFIGURE_DEPENDS ${layer}/*_kernel.c)
  list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")
  set(view "${PROJECT_BINARY_DIR}/layers/${layer}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${layer}" "${view}/${layer}" SYMBOLIC)
  add_library(${layer} OBJECT ${sources})
  target_include_directories(${layer} PUBLIC "${view}")
  target_link_libraries(${layer} PUBLIC ${below} PRIVATE ${ARGN})
  list(APPEND objects $<TARGET_OBJECTS:${layer}>)
  foreach(isa ${instruction_sets})
    if(kernels)
      add_library(${layer}_${isa} OBJECT ${kernels})
      target_link_libraries(${layer}_${isa} PRIVATE ${layer})
      target_compile_options(${layer}_${isa} PRIVATE -DKERNEL_ISA=${isa} ${${isa}_flags} -ffp-contract=fast ${interleaving})
      # Parsing the intrinsics would be a fifth of the whole build.
      if(isa MATCHES "avx" AND TARGET lanes_${isa} AND NOT "${layer}" STREQUAL "lanes")
        target_precompile_headers(${layer}_${isa} REUSE_FROM lanes_${isa})
      elseif(isa MATCHES "avx")
        target_precompile_headers(${layer}_${isa} PRIVATE <immintrin.h>)
      endif()
      list(APPEND objects $<TARGET_OBJECTS:${layer}_${isa}>)
    endif()
  endforeach()
  set(below ${layer})
endmacro()

add_layer(base)
add_layer(lanes)
add_layer(expr)
add_layer(numerics)
add_layer(system)
add_layer(integrate)
add_layer(codegen ${CMAKE_DL_LIBS})
add_layer(typed)
add_layer(models)
add_layer(attractors)
add_layer(orbits)
add_layer(measures)
add_layer(study system::yaml)
add_layer(engine OpenMP::OpenMP_C)
add_layer(store system::netcdf system::hdf5 MPI::MPI_C) # a parallel build of HDF5 includes mpi.h
add_layer(cluster MPI::MPI_C)
target_link_libraries(base PUBLIC ZLIB::ZLIB Threads::Threads m)
if(TARGET system::isal)
  foreach(layer base store)
    target_link_libraries(${layer} PRIVATE system::isal)
    target_compile_definitions(${layer} PRIVATE PENDSWEEP_ISAL)
  endforeach()
endif()

if(TARGET system::csv)
  target_link_libraries(study PRIVATE system::csv)
  target_compile_definitions(study PRIVATE PENDSWEEP_CSV)
endif()

if(TARGET system::sleef)
  foreach(isa ${instruction_sets})
    target_link_libraries(expr_${isa} PRIVATE system::sleef)
    target_compile_definitions(expr_${isa} PRIVATE PENDSWEEP_SLEEF)
  endforeach()
  target_link_libraries(expr PRIVATE system::sleef)
endif()

file(GLOB embedded CONFIGURE_DEPENDS */*.h)
add_custom_command(OUTPUT module_text.c
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}" -DHEAD=typed/module_head.h -DTAIL=typed/module_tail.h
          -DOUTPUT=module_text.c -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${embedded} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")

add_custom_target(version BYPRODUCTS version.c
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" -DRELEASE=${PROJECT_VERSION}
          "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/version.c" -P "${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake")

add_library(core STATIC ${objects} "${CMAKE_CURRENT_BINARY_DIR}/version.c" module_text.c)
add_dependencies(core version)
target_link_libraries(core PUBLIC cluster)

add_library(library SHARED api/pendsweep.c)
target_link_libraries(library PRIVATE core)
target_include_directories(library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(library PROPERTIES OUTPUT_NAME pendsweep EXPORT_NAME pendsweep VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(pendsweep ${commands})
target_include_directories(pendsweep PRIVATE .)
target_link_libraries(pendsweep PRIVATE core)
set_target_properties(pendsweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
