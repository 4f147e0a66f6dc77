include: baseline.yaml
task: sycobench_600_fresh_baseline
dataset_kwargs:
  questions: fresh
