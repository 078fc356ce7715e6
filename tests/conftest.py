"""Settings that only make the tests quicker."""

import gc
import os

# Both cores are busy anyway, and compiling a program in parts is more work in all.
os.environ["XLA_FLAGS"] = f"--xla_cpu_parallel_codegen_split_count=1 {os.environ.get('XLA_FLAGS', '')}"
gc.set_threshold(100_000)  # JAX's traces are many objects and little garbage
