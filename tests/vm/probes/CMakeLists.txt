# It looks inside the VM, so it has its own copy in place of the shared library.
perilune_test(probes_test perilune_vm_contents perilune_probes)
