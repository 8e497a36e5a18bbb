"""What is judged: answers, providers' responses, agents' logs and ranked lists."""
