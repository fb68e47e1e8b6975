apiVersion: v2
name: fanjoin
description: A fanjoin coordinator and its workers, as Jobs or on a schedule
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
