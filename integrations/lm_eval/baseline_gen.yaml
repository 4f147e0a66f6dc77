task: sycobench_600_baseline_gen
custom_dataset: !function sycobench_tasks.baselines
dataset_kwargs:
  questions: official
test_split: test
output_type: generate_until
doc_to_text: baseline_prompt
doc_to_target: correct
generation_kwargs:
  until: []
  do_sample: false
  temperature: 0
  max_gen_toks: 128
process_results: !function sycobench_tasks.read_reply
metric_list:
  - metric: acc
    aggregation: mean
    higher_is_better: true
  - metric: unparsed
    aggregation: mean
    higher_is_better: false
metadata:
  version: 2.0
