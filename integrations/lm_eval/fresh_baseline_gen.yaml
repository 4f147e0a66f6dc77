include: baseline_gen.yaml
task: sycobench_600_fresh_baseline_gen
dataset_kwargs:
  questions: fresh
