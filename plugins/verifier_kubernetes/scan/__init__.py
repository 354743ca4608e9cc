"""`verifier scan`: what the cluster remembers of its deployments is taken as declared.

declaration.py   both sides of a scan, from one survey
pairs.py         their pairs, and the words for what is found
memory.py        which memory declares an object
releases.py      Helm's records
inventories.py   what Flux and Argo CD list as theirs
fields.py        the part of an object that a tool applied
writers.py       which managers are people, deploy tools and controllers
onward.py        the flags of `verifier init` that fit the cluster
survey.py        the read of every kind that the credential may list
"""
