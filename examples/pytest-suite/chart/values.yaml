replicas: 2
image: registry.example/web:1.4.2
mode: fast
