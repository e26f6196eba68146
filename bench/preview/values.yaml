nodePort: 30001
rule: false
