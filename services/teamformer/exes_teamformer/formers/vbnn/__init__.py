"""The variational Bayesian network of Hamidi Rad et al. (CIKM 2020): skills in, experts out."""
