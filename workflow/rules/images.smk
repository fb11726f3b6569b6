if cohorts_with("images"):

    rule batch_images:
        """Check the models. If one takes two views, read the headers, so that one shard gets all of a breast's images."""
        output:
            batches=temp("results/private/images/{cohort}/shards/batches.json"),
        log:
            f"{STAGES['images'].logs()[-1]}/batches.log",
        priority: 1
        group:
            group_of("batches")
        conda:
            STUDY / "envs/images.yaml"
        resources:
            mem_mb=by_files(3000, 0.002),
            runtime=by_files(15, 0.0005),
        params:
            params_of("images"),
        script:
            "../../scripts/batch_images.py"

    rule score_images:
        """Score one shard of the folder. What it has done stays in progress/, so a job that is stopped loses nothing."""
        input:
            batches="results/private/images/{cohort}/shards/batches.json",
        output:
            readings=temp("results/private/images/{cohort}/shards/{shard,[0-9]+}.json"),
        log:
            f"{STAGES['images'].logs()[-1]}/{{shard}}.log",
        priority: 1
        group:
            group_of("shards")
        conda:
            STUDY / "envs/images.yaml"
        resources:
            mem_mb=by_files(3000, 0.001),
            runtime=by_files(15, 0.2, shard=True),
        params:
            lambda wildcards: params_of("images")(wildcards) | {"shard": int(wildcards.shard)},
        script:
            "../../scripts/score_images.py"

    rule gather_scores:
        """Write the scores, the list of files that have none, and the contact sheet."""
        input:
            lambda wildcards: [
                f"results/private/images/{wildcards.cohort}/shards/{shard}.json"
                for shard in range(images_of(wildcards)["shards"])
            ],
        output:
            **outputs_of("images"),
        log:
            log_of("images"),
        priority: 1
        group:
            group_of("images")
        conda:
            STUDY / "envs/images.yaml"
        resources:
            mem_mb=by_files(1500, 0.005),
            runtime=by_files(15, 0.0001),
        params:
            params_of("images"),
        script:
            "../../scripts/gather_scores.py"
