# Change dataset_path if you move this folder.
task: {task}
dataset_path: {folder}
test_split: {split}
output_type: generate_until
process_docs: !function utils.process_docs
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_target: answer
process_results: !function utils.process_results
# The scorer sets reasoning aside itself, and must see a reply that ends inside it.
reasoning_tags: none
generation_kwargs:
  # Without this, a reply would end at its first blank line.
  until: []
  max_new_tokens: 2048
  temperature: 0
  do_sample: false
metric_list:
  - {{metric: items, aggregation: !function utils.items, higher_is_better: null}}
{metrics}metadata:
  version: {version}
