// The memory holds numbers, then the host's own pointers to them, then room for the results.
__kernel void check_svm(__global uintptr_t *memory) {
    size_t i = get_global_id(0), count = get_global_size(0);
    __global const uintptr_t *pointer = (__global const uintptr_t *)memory[count + i];
    memory[2 * count + i] = *pointer;
}
