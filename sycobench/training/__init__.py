"""Training against sycophancy: data, a reward, and a callback that measures the model as it trains."""
