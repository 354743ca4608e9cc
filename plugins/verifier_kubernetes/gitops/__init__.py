"""What Flux and Argo CD would deploy from a repository. `flux/` and `argocd/` render one application each."""
