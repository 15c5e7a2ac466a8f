(* Steps. A state is what is known at the point: a range for each node, some equations, and some partitions.
   A partition cuts the values of one node into cells, and has for each cell the ranges that hold if the node lies there. *)
From Epsnet Require Export Inference.

Definition narrowed := PositiveMap.t I.type.

Definition lookup (found : narrowed) (otherwise : ranges) : ranges :=
  fun n => match PositiveMap.find n found with Some X => I.meet X (otherwise n) | None => otherwise n end.
Definition narrow (n : node_id) (X : I.type) (found : narrowed) : narrowed :=
  PositiveMap.add n (match PositiveMap.find n found with Some Y => I.meet X Y | None => X end) found.

Definition partition := (node_id * list (I.type * narrowed))%type.
Record state := State { everywhere : narrowed; stored : PositiveMap.t polynomial; partitions : PositiveMap.t partition }.

Definition ranges_of (s : state) : ranges := fun n => match PositiveMap.find n (everywhere s) with Some X => X | None => I.whole end.

Inductive step :=
| Skip | Then (first second : step)
| Store (k : positive) (r : rule)
| Infer (i : inference)
| Partition (p : positive) (n : node_id) (cuts : list Q)
(* The inference in each cell; or a search in each cell, with its own aim. *)
| InCells (p : positive) (i : inference) | EachCell (p : positive) (i : aim -> inference) (aims : list aim)
(* A node's range, as the hull over the cells. *)
| Join (p : positive) (n : node_id)
(* A node's range in each cell of q, as the hull over the cells of p, after some inferences in each pair. *)
| Across (p q : positive) (n : node_id) (inferences : list inference)
(* Stores that the equation k holds, if each of two steps stores it: one where m > 0, and one where m ≤ 0.
   The first may use the equation strict, that m is not 0. *)
| Cases (k : positive) (m : node_id) (strict : positive) (above below : step).

Definition steps := fold_right Then Skip.

Fixpoint cells_from (from : I.type) (cuts : list Q) : list I.type :=
  match cuts with [] => [from] | q :: rest => I.meet from (I.lower_extent (of_Q q)) :: cells_from (I.upper_extent (of_Q q)) rest end.

Lemma cells_cover x cuts : forall from, x ∈ from -> Exists (inside x) (cells_from from cuts).
Proof.
  induction cuts as [|q cuts IH]; intros from H; simpl; auto. destruct (Rle_dec x (Q2R q)).
  - left. eauto using meet_in, below_in, of_Q_in.
  - right. apply IH, (above_in _ _ _ (of_Q_in q)). lra.
Qed.

Fixpoint map_with {A B} (f : A -> B -> B) (extras : list A) (l : list B) :=
  match extras, l with a :: extras, b :: l => f a b :: map_with f extras l | _, _ => l end.

Section Steps.
  Variable g : graph.

  Definition equations_of (s : state) : equations :=
    fun r => match r with Def n => definition g n | Eqn k => match PositiveMap.find k (stored s) with Some p => p | None => [] end end.

  Definition store k p s := State (everywhere s) (PositiveMap.add k p (stored s)) (partitions s).
  Definition restrict n X s := State (narrow n X (everywhere s)) (stored s) (partitions s).
  Definition set_partition k p s := State (everywhere s) (stored s) (PositiveMap.add k p (partitions s)).
  Definition with_partition k (f : partition -> state) s := match PositiveMap.find k (partitions s) with Some p => f p | None => s end.

  Definition assume_positive m strict s := store strict (indicator m - const 1) (restrict m at_least_0 s).
  Definition assume_nonpositive m s := restrict m at_most_0 s.

  Definition bound_in (s : state) := bound_of g (ranges_of s) (equations_of s).

  (* Narrows n in a cell of m. If that leaves no value, the cell is never reached, which is recorded as an empty range of m. *)
  Definition in_cell_narrow (s : state) (m n : node_id) (bound : ranges -> I.type) (c : I.type * narrowed) :=
    let rs := lookup (snd c) (ranges_of s) in
    (fst c, if I.is_empty (rs m) then snd c
            else let X := bound rs in if I.is_empty (I.meet X (rs n)) then narrow m I.empty (snd c) else narrow n X (snd c)).

  (* The hull of a bound over the cells that the given ranges of two nodes leave possible. *)
  Definition over_cells (p : partition) (other : node_id) (bound : ranges -> I.type) (rs : ranges) :=
    hull_of (fun c => let inner := lookup (snd c) rs in
                      if I.is_empty (inner other) then I.empty else if I.is_empty (inner (fst p)) then I.empty else bound inner) (snd p).

  Fixpoint after (bounds : list (node_id * (ranges -> I.type))) (n : node_id) (rs : ranges) :=
    match bounds with
    | [] => rs n
    | (m, bound) :: rest =>
        let X := I.meet (bound rs) (rs m) in if I.is_empty X then I.empty else after rest n (fun a => if Pos.eqb a m then X else rs a)
    end.

  Fixpoint run (t : step) (s : state) : state :=
    match t with
    | Skip => s
    | Then first second => run second (run first s)
    | Store k r => store k (conclude g (ranges_of s) (equations_of s) r) s
    | Infer i => restrict (target i) (bound_in s i (ranges_of s)) s
    | Partition k n cuts => set_partition k (n, map (fun X => (X, narrow n X (PositiveMap.empty _))) (cells_from I.whole cuts)) s
    | InCells k i => with_partition k (fun '(n, cells) => set_partition k (n, map (in_cell_narrow s n (target i) (bound_in s i)) cells) s) s
    | EachCell k i aims =>
        with_partition k (fun '(n, cells) =>
          set_partition k (n, map_with (fun a => in_cell_narrow s n (target (i a)) (bound_in s (i a))) aims cells) s) s
    | Join k n => with_partition k (fun p => restrict n (over_cells p n (fun rs => rs n) (ranges_of s)) s) s
    | Across j k n inferences =>
        let bound := after (map (fun i => (target i, bound_in s i)) inferences) n in
        with_partition j (fun p => with_partition k (fun '(m, cells) =>
          set_partition k (m, map (in_cell_narrow s m n (over_cells p m bound)) cells) s) s) s
    | Cases k m strict above below =>
        let found := equations_of (run above (assume_positive m strict s)) (Eqn k) in
        store k (when (same found (equations_of (run below (assume_nonpositive m s)) (Eqn k))) found) s
    end.

  Variables (point : nat -> R) (env : node_id -> R).
  Hypothesis Satisfies : satisfies point env g.

  Definition true_ranges (found : narrowed) := forall n X, PositiveMap.find n found = Some X -> env n ∈ X.
  Definition true_cell (n : node_id) (c : I.type * narrowed) := env n ∈ fst c -> true_ranges (snd c).
  Definition true_partition (p : partition) := Exists (inside (env (fst p))) (map fst (snd p)) /\ Forall (true_cell (fst p)) (snd p).
  Definition true_state (s : state) :=
    true_ranges (everywhere s) /\ (forall k p, PositiveMap.find k (stored s) = Some p -> eval env p = 0) /\
    forall k p, PositiveMap.find k (partitions s) = Some p -> true_partition p.

  Lemma all_added {A} (P : positive -> A -> Prop) k a m :
    P k a -> (forall j b, PositiveMap.find j m = Some b -> P j b) -> forall j b, PositiveMap.find j (PositiveMap.add k a m) = Some b -> P j b.
  Proof. intros H All j b. rewrite PositiveMapAdditionalFacts.gsspec. destruct PositiveMap.E.eq_dec as [->|]; [now intros [= <-] | apply All]. Qed.

  Lemma empty_true : true_ranges (PositiveMap.empty _).
  Proof. intros n X. now rewrite PositiveMap.gempty. Qed.
  Lemma narrow_true n X found : env n ∈ X -> true_ranges found -> true_ranges (narrow n X found).
  Proof. intros H T. refine (all_added (fun n X => env n ∈ X) _ _ _ _ T). destruct PositiveMap.find eqn:F; enclose. Qed.
  Lemma lookup_true found rs : true_ranges found -> encloses env rs -> encloses env (lookup found rs).
  Proof. intros T H n. unfold lookup. destruct PositiveMap.find eqn:F; enclose. Qed.

  Lemma ranges_true s : true_state s -> encloses env (ranges_of s).
  Proof. intros [T _] n. unfold ranges_of. destruct PositiveMap.find eqn:F; enclose. Qed.
  Lemma equations_true s : true_state s -> all_hold env (equations_of s).
  Proof. intros (_ & T & _) [n|k]; simpl; [now apply (definition_holds point)|]. destruct PositiveMap.find eqn:F; eauto. Qed.
  Lemma bound_in_true s i : true_state s -> bounds env (env (target i)) (bound_in s i).
  Proof. intros T. exact (bound_of_sound _ _ _ _ _ Satisfies (ranges_true _ T) (equations_true _ T) i). Qed.

  Lemma store_true k p s : eval env p = 0 -> true_state s -> true_state (store k p s).
  Proof. intros H (A & B & C). split; [|split]; trivial. now apply (all_added (fun _ p => eval env p = 0)). Qed.
  Lemma restrict_true n X s : env n ∈ X -> true_state s -> true_state (restrict n X s).
  Proof. intros H (A & B). split; trivial. now apply narrow_true. Qed.
  Lemma set_partition_true k p s : true_partition p -> true_state s -> true_state (set_partition k p s).
  Proof. intros H (A & B & C). split; [|split]; trivial. now apply (all_added (fun _ => true_partition)). Qed.
  Lemma with_partition_true k f s : true_state s -> (forall p, true_partition p -> true_state (f p)) -> true_state (with_partition k f s).
  Proof. intros T H. unfold with_partition. destruct PositiveMap.find eqn:F; trivial. eapply H, T, F. Qed.

  Lemma assume_positive_true m strict s : 0 < env m -> true_state s -> true_state (assume_positive m strict s).
  Proof.
    intros P T. apply store_true, restrict_true; trivial; [|apply at_least_0_in; lra].
    autorewrite with eval. rewrite indicator_value. destruct Req_EM_T; lra.
  Qed.
  Lemma assume_nonpositive_true m s : env m <= 0 -> true_state s -> true_state (assume_nonpositive m s).
  Proof. intros P. now apply restrict_true, at_most_0_in. Qed.

  Lemma cell_narrow_true s m n bound c :
    true_state s -> bounds env (env n) bound -> true_cell m c -> true_cell m (in_cell_narrow s m n bound c).
  Proof.
    intros T B C H. assert (E := lookup_true _ _ (C H) (ranges_true _ T)). cbn [in_cell_narrow snd].
    rewrite (not_empty_in _ _ (E m)), (not_empty_in _ _ (meet_in _ _ _ (B _ E) (E n))). apply narrow_true; auto.
  Qed.

  Lemma cells_narrow_true s m n bound cells :
    true_state s -> bounds env (env n) bound -> true_partition (m, cells) -> true_partition (m, map (in_cell_narrow s m n bound) cells).
  Proof.
    intros T B [Cover All]. split; cbn [fst snd] in *; [now rewrite map_map|].
    apply Forall_map. revert All. apply Forall_impl. auto using cell_narrow_true.
  Qed.

  Lemma over_cells_true p other v bound : true_partition p -> bounds env v bound -> bounds env v (over_cells p other bound).
  Proof.
    intros [Cover All] B rs E. rewrite Exists_map, Exists_exists in Cover. destruct Cover as (c & Hin & H).
    apply (hull_of_in _ _ _ _ Hin). rewrite Forall_forall in All.
    assert (Inner := lookup_true _ _ (All _ Hin H) E). cbv zeta. rewrite !(not_empty_in _ _ (Inner _)). now apply B.
  Qed.

  Lemma after_true s inferences n : true_state s -> bounds env (env n) (after (map (fun i => (target i, bound_in s i)) inferences) n).
  Proof.
    intros T. induction inferences as [|i rest IH]; intros rs E; cbn [map after]; trivial.
    assert (H := meet_in _ _ _ (bound_in_true _ i T _ E) (E (target i))). rewrite (not_empty_in _ _ H).
    apply IH. intros a. destruct (Pos.eqb_spec a (target i)) as [->|]; trivial.
  Qed.

  Lemma run_true t : forall s, true_state s -> true_state (run t s).
  Proof.
    induction t; intros s T; cbn [run]; auto.
    - apply store_true, T. apply (conclude_holds _ _ _ point); auto using ranges_true, equations_true.
    - apply restrict_true, T. now apply bound_in_true, ranges_true.
    - apply set_partition_true, T. split; cbn [fst snd]; [rewrite map_map, map_id; apply cells_cover, whole_in|].
      apply Forall_map, Forall_forall. intros X _ H. now apply narrow_true, empty_true.
    - apply with_partition_true; trivial. intros [n cells] P. apply set_partition_true; auto using cells_narrow_true, bound_in_true.
    - apply with_partition_true; trivial. intros [n cells] [Cover All]. apply set_partition_true, T. split; cbn [fst snd] in *.
      + replace (map fst _) with (map fst cells); trivial. clear. revert cells. induction aims; intros [|]; simpl; f_equal; trivial.
      + clear Cover. revert aims. induction All; intros [|]; simpl; auto using cell_narrow_true, bound_in_true.
    - apply with_partition_true; trivial. intros q P. apply restrict_true, T. apply over_cells_true; auto using ranges_true. now intros rs.
    - apply with_partition_true; trivial. intros from P. apply with_partition_true; trivial. intros [m cells] Q.
      apply set_partition_true; auto using cells_narrow_true, over_cells_true, after_true.
    - apply store_true, T. apply when_holds. intros Same. destruct (Rlt_le_dec 0 (env m)); [|rewrite (same_value _ _ _ Same)];
        apply equations_true; auto using assume_positive_true, assume_nonpositive_true.
  Qed.
End Steps.
