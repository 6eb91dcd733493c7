"""What the words of a question that has no meaning might have been meant as. Only a refusal imports this."""
