"""What verifier stores: snapshots, reports, bundles and exports."""
