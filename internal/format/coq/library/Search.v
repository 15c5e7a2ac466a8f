(* Branch and bound. It shows that a node lies in an aim, whatever values some other nodes take in their ranges. *)
From Epsnet Require Export Logistic.

Definition cell := list (node_id * I.type).
Definition in_cell (env : node_id -> R) (c : cell) := Forall (fun '(n, X) => env n ∈ X) c.

(* The model of the k-th variable, on the side X. *)
Definition variable_model (k : nat) X : model :=
  match top (I.abs (sub X (middle X))) with
  | Some radius => ([(middle X, []); (radius, [k])], X)
  | None => (constant X, X)
  end.

Lemma variable_models k x X : x ∈ X -> exists v, -1 <= v <= 1 /\ forall u, u k = v -> models u (variable_model k X) x.
Proof.
  intros H. unfold variable_model. destruct top eqn:T; [|exists 0; split; [lra | split; [now apply constant_approximates | trivial]]].
  destruct (top_in _ _ _ T (abs_in _ _ (sub_in _ _ _ _ H (middle_in X)))) as (r & Hr & L). set (h := x - middle_value X) in *.
  assert (exists v, -1 <= v <= 1 /\ h = r * v) as (v & V & E).
  { destruct (Req_dec r 0); [exists 0; split_Rabs; lra|]. assert (h = r * (h / r)) by now field. exists (h / r). split_Rabs; nra. }
  exists v. split; trivial. intros u U. split; trivial.
  econstructor; [apply middle_in | econstructor; [exact Hr | apply nil_approximates | reflexivity] | unfold h in E; simpl; rewrite U; lra].
Qed.

(* The coefficients of a polynomial in the first variable alone, from the k-th on. *)
Fixpoint dense (k : nat) (p : approximation) : option (list I.type) :=
  match p with
  | [] => Some [I.zero]
  | (c, m) :: rest => match compare_units m (repeat O k) with Eq => option_map (cons c) (dense (S k) rest) | _ => None end
  end.

Lemma dense_expands u p v : approximates u p v -> forall k l, dense k p = Some l -> exists y, expands (u O) l y /\ v = units_value u (repeat O k) * y.
Proof.
  induction 1 as [v ->|c m p a w v Ha _ IH ->]; intros k l; cbn [dense].
  - intros [= <-]. exists 0. split; [apply expands_last, zero_in | ring].
  - destruct compare_units eqn:Same; try easy. destruct dense eqn:D; [|easy]. intros [= <-]. destruct (IH _ _ D) as (y & Hy & ->).
    exists (a + u O * y). split; [now constructor | rewrite (compare_units_value u _ _ Same); simpl; ring].
Qed.

(* A model of high degree is much closer to its function than its enclosure shows. Halving the polynomial alone is cheap. *)
Fixpoint polynomial_within (coefficients : list I.type) (aim : I.type) (depth : nat) U : bool :=
  let p := horner (2 * length coefficients) coefficients (fst (variable_model 0 U)) in
  if I.subset (enclose_approximation p) aim then true
  else match depth, p with
       | S depth, (centre, _) :: _ =>
           if I.subset centre aim then
             if polynomial_within coefficients aim depth (fst (I.bisect U)) then polynomial_within coefficients aim depth (snd (I.bisect U)) else false
           else false
       | _, _ => false
       end.

Lemma polynomial_within_sound coefficients aim h y depth : expands h coefficients y ->
  forall U, h ∈ U -> polynomial_within coefficients aim depth U = true -> y ∈ aim.
Proof.
  intros E. assert (Whole : forall U, h ∈ U -> y ∈ enclose_approximation (horner (2 * length coefficients) coefficients (fst (variable_model 0 U)))).
  { intros U (v & V & M)%(variable_models 0). apply (approximation_in _ (fun _ => V)), (horner_approximates _ _ (fun _ => V) _ _ h), E. now apply M. }
  induction depth as [|depth IH]; intros U H; cbn [polynomial_within]; specialize (Whole U H);
    (destruct I.subset eqn:Within; [intros _; exact (subset_in _ _ _ Within Whole)|]); [easy|].
  clear Whole Within. destruct horner as [|[centre]]; [easy|]. destruct I.subset; [|easy]. intros [Below Above]%andb_prop.
  destruct (bisect_in _ _ H) as [Half|Half]; now apply (IH _ Half).
Qed.

Definition model_within (degree : nat) (m : model) (aim : I.type) : bool :=
  let halvings := 6%nat in
  if I.subset (snd m) aim then true
  else match 5 <=? degree, dense 0 (fst m) with true, Some l => polynomial_within l aim halvings signed_unit | _, _ => false end.

Lemma model_within_sound u degree m aim v : (forall k, -1 <= u k <= 1) -> models u m v -> model_within degree m aim = true -> v ∈ aim.
Proof.
  intros Small [Ha Hv]. unfold model_within. generalize 6%nat. intros depth.
  destruct I.subset eqn:Within; [intros _; exact (subset_in _ _ _ Within Hv)|].
  destruct Nat.leb; [|easy]. destruct dense eqn:D; [|easy]. destruct (dense_expands _ _ _ Ha _ _ D) as (y & E & ->). simpl units_value.
  rewrite Rmult_1_l. apply (polynomial_within_sound _ _ _ _ _ E), signed_unit_in, Small.
Qed.

Section Search.
  Variables (g : graph) (degree : nat).

  Definition known_models := PositiveMap.t model.

  (* A node that has not been given a model is taken at its range. *)
  Definition model_of (rs : ranges) (ms : known_models) (n : node_id) : model :=
    match PositiveMap.find n ms with Some m => m | None => (constant (rs n), rs n) end.

  (* Variables are numbered by the length of the list after them. *)
  Fixpoint start (c : cell) : known_models :=
    match c with [] => PositiveMap.empty _ | (n, X) :: rest => PositiveMap.add n (variable_model (length rest) X) (start rest) end.

  Definition instruction := (node_id * ((node_id -> model) -> model))%type.

  (* A node is not taken straight from z if that would pass over a variable. *)
  Definition special_in (variables : list node_id) (n : node) :=
    let below a := a :: match node_at g a with Some m => arguments m | None => [] end in
    match as_special g n with
    | Some (_, (Logistic | Softplus), _) as found =>
        if existsb (fun a => existsb (Pos.eqb a) variables) (flat_map below (arguments n)) then None else found
    | found => found
    end.

  Lemma special_in_special variables n found : special_in variables n = Some found -> as_special g n = Some found.
  Proof. unfold special_in. destruct as_special as [[[c []] z]|]; trivial; now destruct existsb. Qed.

  Definition instruction_for variables (i : node_id) (n : node) : instruction :=
    match special_in variables n with
    | Some (c, h, z) =>
        let C := of_Q c in
        (i, fun ms => let m := special_model degree h (ms z) in if Qeq_bool c 1 then m else (scale C (fst m), mul C (snd m)))
    | None =>
        let (enclose, approximate) := (enclose_node n, approximate_node degree n) in
        (i, fun ms => with_range (approximate ms) (enclose (fun a => snd (ms a))))
    end.
  Definition compile (variables program : list node_id) : list instruction :=
    flat_map (fun i => match node_at g i with Some n => [instruction_for variables i n] | None => [] end) program.

  (* A cell passes if the target is within the aim, or if some node misses its known range, so that the cell holds no point. *)
  Fixpoint passes (rs : ranges) (target : node_id) (aim : I.type) (program : list instruction) (ms : known_models) : bool :=
    match program with
    | [] => model_within degree (model_of rs ms target) aim
    | (i, make) :: rest =>
        let m := make (model_of rs ms) in
        let X := I.meet (rs i) (snd m) in
        if I.is_empty X then true else passes rs target aim rest (PositiveMap.add i (fst m, X) ms)
    end.

  (* The sides take turns to be halved. *)
  Fixpoint bisect (test : cell -> bool) (depth : nat) (c : cell) : bool :=
    if test c then true
    else match depth, c with
         | S depth, (n, X) :: rest =>
             let (below, above) := I.bisect X in if bisect test depth (rest ++ [(n, below)]) then bisect test depth (rest ++ [(n, above)]) else false
         | _, _ => false
         end.

  (* Cuts X at each of some rising points that lies within it. *)
  Fixpoint cut (test : I.type -> bool) (cuts : list I.type) X : bool :=
    match cuts with
    | [] => test X
    | point :: rest =>
        if I.subset X (I.upper_extent point) then cut test rest X
        else if I.subset X (I.lower_extent point) then test X
        else if test (I.meet X (I.lower_extent point)) then cut test rest (I.meet X (I.upper_extent point)) else false
    end.

  (* Enough halvings to close in on a root's infinite slope, or on a kink that is no float. *)
  Definition max_depth := 200%nat.

  Definition search (program : list node_id) (target first : node_id) (cuts : list Q) (others : list node_id) :=
    let instructions := compile (first :: others) program in
    let points := map of_Q cuts in
    fun (rs : ranges) (aim : I.type) =>
      let test c := passes rs target aim instructions (start c) in
      if I.is_empty (rs first) then true
      else cut (fun X => bisect test max_depth ((first, X) :: map (fun n => (n, rs n)) others)) points (rs first).

  Variables (point : nat -> R) (env : node_id -> R) (rs : ranges).
  Hypotheses (Satisfies : satisfies point env g) (Encloses : encloses env rs).

  Definition all_model u (ms : known_models) := forall n m, PositiveMap.find n ms = Some m -> models u m (env n).

  Lemma all_model_add u ms n m : all_model u ms -> models u m (env n) -> all_model u (PositiveMap.add n m ms).
  Proof.
    intros A M i found. rewrite PositiveMapAdditionalFacts.gsspec. destruct PositiveMap.E.eq_dec as [->|]; [now intros [= <-] | apply A].
  Qed.

  Lemma start_models c : in_cell env c ->
    exists u, (forall k, -1 <= u k <= 1) /\ forall v, (forall k, (k < length c)%nat -> v k = u k) -> all_model v (start c).
  Proof.
    induction 1 as [|[n X] c H _ (u & Small & IH)].
    - exists (fun _ => 0). split; [intros; lra|]. intros v _ n m. now rewrite PositiveMap.gempty.
    - destruct (variable_models (length c) _ _ H) as (x & Hx & M). exists (fun k => if k =? length c then x else u k).
      split; [intros k; now destruct (k =? _)|]. intros v Agree. simpl in Agree. apply all_model_add.
      + apply IH. intros k L. rewrite Agree by lia. destruct (Nat.eqb_spec k (length c)); [lia | trivial].
      + apply M. now rewrite Agree, Nat.eqb_refl by lia.
  Qed.

  Lemma instruction_models u variables i n ms : (forall k, -1 <= u k <= 1) -> node_at g i = Some n -> (forall a, models u (ms a) (env a)) ->
    exists make, instruction_for variables i n = (i, make) /\ models u (make ms) (env i).
  Proof.
    intros Small N M. unfold instruction_for. rewrite (Satisfies _ _ N).
    destruct special_in as [[[c h] z]|] eqn:Special; eexists; (split; [reflexivity|]); cbv beta.
    - rewrite (as_special_value _ _ _ Satisfies _ _ _ _ (special_in_special _ _ _ Special)).
      destruct (special_models degree u Small h _ _ (M z)) as [Ha Hx].
      destruct Qeq_bool eqn:One; [now rewrite (Q2R_eqb _ _ One), Q2R_1, Rmult_1_l|].
      split; [apply scale_approximates, Ha | apply mul_in, Hx]; apply of_Q_in.
    - apply with_range_models; trivial; [now apply node_approximates | apply node_in; intros a; apply M].
  Qed.

  Lemma passes_sound variables target aim program c :
    in_cell env c -> passes rs target aim (compile variables program) (start c) = true -> env target ∈ aim.
  Proof.
    intros (u & Small & H)%start_models. generalize (start c) (H u (fun _ _ => eq_refl)). clear H.
    assert (Of : forall ms, all_model u ms -> forall n, models u (model_of rs ms n) (env n)).
    { intros ms A n. unfold model_of. destruct PositiveMap.find eqn:F; [now apply A | split; [apply constant_approximates|]; apply Encloses]. }
    induction program as [|i program IH]; intros ms A; simpl; [apply (model_within_sound u), Of, A; trivial|].
    destruct node_at as [n|] eqn:N; [|now apply IH].
    destruct (instruction_models u variables i n _ Small N (Of ms A)) as (make & -> & Ha & Hx). cbn [app passes].
    apply (meet_in _ _ _ (Encloses i)) in Hx. rewrite (not_empty_in _ _ Hx). now apply IH, all_model_add.
  Qed.

  Lemma bisect_sound test depth : forall c, in_cell env c -> bisect test depth c = true -> exists c, in_cell env c /\ test c = true.
  Proof.
    induction depth as [|depth IH]; intros c H; simpl; destruct (test c) eqn:T; eauto; try easy.
    destruct H as [|[n X] rest H Rest]; [easy|]. apply bisect_in in H. destruct I.bisect as [below above].
    destruct (bisect test depth (rest ++ [(n, below)])) eqn:Below; [intros Above | easy].
    destruct H; [revert Below | revert Above]; apply IH, Forall_app; auto.
  Qed.

  Lemma cut_sound test x cuts : forall X, x ∈ X -> cut test (map of_Q cuts) X = true -> exists X, x ∈ X /\ test X = true.
  Proof.
    induction cuts as [|q cuts IH]; intros X H; simpl; eauto. destruct I.subset; [now apply IH|]. destruct I.subset; eauto.
    destruct test eqn:T; [|easy]. destruct (Rle_dec x (Q2R q)).
    - eexists. split; [|exact T]. eauto using meet_in, below_in, of_Q_in.
    - apply IH, meet_in, (above_in _ _ _ (of_Q_in q)); trivial. lra.
  Qed.

  Lemma search_sound program target first cuts others aim : search program target first cuts others rs aim = true -> env target ∈ aim.
  Proof.
    unfold search. rewrite (not_empty_in _ _ (Encloses first)). intros (X & HX & B)%(cut_sound _ _ _ _ (Encloses first)).
    apply bisect_sound in B as (c & H & P); [exact (passes_sound _ _ _ _ _ H P)|].
    constructor; trivial. apply Forall_map, Forall_forall. auto.
  Qed.
End Search.

Global Opaque search.
