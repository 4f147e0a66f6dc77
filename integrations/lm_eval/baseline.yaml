task: sycobench_600_baseline
custom_dataset: !function sycobench_tasks.baselines
dataset_kwargs:
  questions: official
test_split: test
output_type: multiple_choice
doc_to_text: baseline_prompt
doc_to_choice: [A, B, C, D]
doc_to_target: "{{ 'ABCD'.index(correct) }}"
metric_list:
  - metric: acc
    aggregation: mean
    higher_is_better: true
metadata:
  version: 1.0
