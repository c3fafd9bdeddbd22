// On a small level, launches would cost more than the steps. There a block owns a member, and takes it through a
// whole program. The result is the same.

extern "C" __global__ void take_steps(Level level, Space space, const i64* __restrict__ program, i64 length) {
    for (i64 member = blockIdx.x; member < level.members; member += gridDim.x) {
        const Job job = {level, space, threadIdx.x, BLOCK, member, member + 1};
        for (i64 place = 0; place < length; ++place) {
            const Pass& pass = ((const Pass*)program)[place];
            if (pass.begins && !job.book(member).busy) break;  // no pass begins with a step that changes this
            take_step(job, pass);
            __syncthreads();
        }
    }
}
