# Only scripts/bench builds these.
add_executable(cclosim_peer_calls EXCLUDE_FROM_ALL calls.c)
target_link_libraries(cclosim_peer_calls PRIVATE sim)
add_executable(cclosim_mock_emu EXCLUDE_FROM_ALL mock_emu.c)
target_link_libraries(cclosim_mock_emu PRIVATE PkgConfig::ZMQ)

if(MPI_C_FOUND)
  add_executable(mpi_exchange EXCLUDE_FROM_ALL mpi_exchange.c)
  target_link_libraries(mpi_exchange PRIVATE MPI::MPI_C)

  # scripts/bench builds it with SimGrid's compiler; this target is for the linter.
  add_executable(mpi_allreduce EXCLUDE_FROM_ALL mpi_allreduce.c)
  target_link_libraries(mpi_allreduce PRIVATE MPI::MPI_C)
endif()
