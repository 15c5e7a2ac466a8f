(* The certificate. It says where the statement's terms and neurons lie in the graph, and which steps bound the error. *)
From Epsnet Require Export Step.
Require Import Floats.

(* The node of a term, and the places of its arguments. The equation strict shows that a divisor or the like is not 0.
   The steps of a branch are run with its condition assumed, to show that it is defined. *)
Inductive place := At (n : node_id) (arguments : list place) | Given (strict : reference) (rest : place) | Branch (first : step) (rest : place).

Fixpoint node_of (p : place) := match p with At n _ => n | Given _ rest | Branch _ rest => node_of rest end.
Fixpoint places_below (p : place) := match p with At _ arguments => arguments | Given _ rest | Branch _ rest => places_below rest end.
Definition below (k : nat) (p : place) := nth k (places_below p) p.
Fixpoint strictness (p : place) := match p with Given r _ => r | Branch _ rest => strictness rest | At n _ => Def n end.
Definition steps_of (p : place) := match p with Branch first _ => first | _ => Skip end.

(* A condition holds where its margin is not negative. *)
Fixpoint margin (c : condition) : term :=
  match c with AtMost a b => Sub b a | And c d => Neg (Max (Neg (margin c)) (Neg (margin d))) | Or c d => Max (margin c) (margin d) end.

Lemma margin_holds point c : holds point c -> 0 <= value point (margin c).
Proof. induction c; simpl; by_relu; intuition lra. Qed.

(* Terms that are positive wherever a formula is defined. *)
Fixpoint needs (t : term) : list term :=
  match t with
  | Input _ | Number _ | Pi => []
  | Div a b => Abs b :: needs a ++ needs b
  | WholePower a n => if Z.ltb n 0 then Abs a :: needs a else needs a
  | Pow a b => Max a b :: needs a ++ needs b
  | Apply Ln a => a :: needs a
  | Apply _ a | Neg a | Cbrt a | Abs a => needs a
  | Add a b | Sub a b | Mul a b | Max a b => needs a ++ needs b
  | IfPositive m a b => needs m ++ map (fun u => IfPositive m u 1%Q) (needs a) ++ map (IfPositive m 1%Q) (needs b)
  end.

Lemma needs_met point t : defined point t -> Forall (fun u => 0 < value point u) (needs t).
Proof.
  induction t; cbn [defined needs]; intros D; try destruct (Z.ltb_spec n 0); try destruct f; try apply Forall_cons;
    repeat (apply Forall_app; split); try apply Forall_nil; try apply Rabs_pos_lt; try tauto.
  - simpl. by_relu; lra.
  - apply Forall_map. simpl. destruct Rlt_dec; [tauto|]. apply Forall_forall. rewrite Q2R_1. intros. lra.
  - apply Forall_map. simpl. destruct Rlt_dec; [|apply IHt3, D; lra]. apply Forall_forall. rewrite Q2R_1. intros. lra.
Qed.

(* A formula that needs a limit is not defined at every point of the domain. *)
Inductive extent := Everywhere | WhereDefined.
Definition holds_on (e : extent) (is_defined is_accurate : Prop) :=
  match e with Everywhere => is_defined /\ is_accurate | WhereDefined => is_defined -> is_accurate end.

(* The error that is allowed where the formula has the value f. *)
Inductive tolerance := Absolute (eps : Q) | Relative (rel : Q) | Both (eps rel : Q).
Definition allowed (t : tolerance) (f : R) : R :=
  match t with Absolute eps => Q2R eps | Relative rel => Q2R rel * Rabs f | Both eps rel => Q2R eps + Q2R rel * Rabs f end.

Inductive neuron_place := NeuronAt (sum : node_id) (activation : place).
(* The error is measured from the node meant. The step shows that to be the formula, given its needs, each under some number. *)
Inductive output_place := OutputAt (formula : place) (meant error slack : node_id) (needed : list (positive * place)) (equal : step).
Record certificate :=
  Certificate { nodes : list node; condition_places : list place; neuron_places : list (list neuron_place); program : step;
                output_places : list output_place }.

Section Matching.
  Variable g : graph.

  Definition is_node (n : node_id) (expected : node) :=
    match node_at g n with
    | Some found => match paired found expected with Some pairs => forallb (fun pair => same (fst pair) (snd pair)) pairs | None => false end
    | None => false
    end.

  Fixpoint matches (is_input : nat -> node_id -> bool) (t : term) (p : place) : bool :=
    let n := node_of p in
    let arg k := node_of (below k p) in
    let one a := matches is_input a (below 0 p) in
    let two a b := matches is_input a (below 0 p) && matches is_input b (below 1 p) in
    let (x, y) := (arg 0%nat, arg 1%nat) in
    match t with
    | Input k => is_input k n
    | Number q => defines g n (const q)
    | Pi => match node_at g n with Some NPi => true | _ => false end
    | Neg a => one a && defines g n ([] - var x)
    | Add a b => two a b && defines g n (var x + var y)
    | Sub a b => two a b && defines g n (var x - var y)
    | Mul a b => two a b && defines g n (var x * var y)
    | Div a b => two a b && defines g n (var x * raised y true (-1))
    | WholePower a k => one a && defines g n (if Z.eqb k 0 then const 1 else raised x (Z.odd k) (k # 1))
    | Pow a b => two a b && match b with Number e => defines g n (raised x false e) | _ => is_node n (NPow x y) end
    | Cbrt a => one a && defines g n (raised x true (1 # 3))
    | Abs a => one a && defines g n (raised x false 1)
    | Max a b => two a b && is_node n (NMax x y)
    | Apply f a => one a && is_node n (NApply f x)
    | IfPositive m a b => two m a && matches is_input b (below 2 p) && is_node n (NSelect x y (arg 2%nat))
    end.

  Definition is_input (k : nat) (n : node_id) := match node_at g n with Some (NInput j) => j =? k | _ => false end.

  (* The number under which a branch's steps find that its margin is not 0. *)
  Definition assumed := 1%positive.

  Fixpoint shown_defined (s : state) (t : term) (p : place) : bool :=
    let rs := ranges_of s in
    let arg k := node_of (below k p) in
    let one a := shown_defined s a (below 0 p) in
    let two a b := shown_defined s a (below 0 p) && shown_defined s b (below 1 p) in
    let not_0 k := is_nonzero rs (equations_of g s) (arg k) (strictness p) in
    let above_0 k := is_above_0 rs (equations_of g s) (arg k) (strictness p) in
    match t with
    | Input _ | Number _ | Pi => true
    | Div a b => two a b && not_0 1%nat
    | WholePower a k => one a && (Z.leb 0 k || not_0 0%nat)
    | Pow a b => two a b && (above_0 0%nat || nonnegative (rs (arg 0%nat)) && is_positive (rs (arg 1%nat)))
    | Apply f a => one a && (if function_eq_dec f Ln then above_0 0%nat else true)
    | Neg a | Cbrt a | Abs a => one a
    | Add a b | Sub a b | Mul a b | Max a b => two a b
    | IfPositive m a b =>
        let branch s t p := let s := run g (steps_of p) s in same (equations_of g s (Eqn assumed)) (const 1) || shown_defined s t p in
        one m && branch (assume_positive (arg 0%nat) assumed s) a (below 1 p) && branch (assume_nonpositive (arg 0%nat) s) b (below 2 p)
    end.

  (* A layer reads the nodes of the one before, and no further. *)
  Definition row (sources : list node_id) '(Neuron bias weights) : option polynomial :=
    fold_right (fun '(Weight from w) sum => match nth_error sources from, sum with Some n, Some p => Some (fused (const w) (var n) p) | _, _ => None end)
      (Some (const bias)) weights.

  Definition neuron_matches sources activation (n : neuron) '(NeuronAt sum p) :=
    match row sources n with Some r => defines g sum r && matches (fun _ => Pos.eqb sum) activation p | None => false end.

  Fixpoint output_nodes (sources : list node_id) (network : list layer) (places : list (list neuron_place)) : list node_id :=
    match network, places with
    | [], _ => sources
    | Layer activation neurons :: network, found :: places =>
        if all_pairs (neuron_matches sources activation) neurons found
        then output_nodes (map (fun '(NeuronAt _ p) => node_of p) found) network places else []
    | _, _ => []
    end.

  (* The inputs are the first nodes. *)
  Fixpoint input_nodes (k : nat) (nodes : list node) : list node_id :=
    match nodes with NInput _ :: rest => let n := Pos.of_succ_nat k in if is_input k n then n :: input_nodes (S k) rest else [] | _ => [] end.

  Fixpoint assume (domain : list condition) (places : list place) : state :=
    match domain, places with
    | c :: domain, p :: places =>
        if matches is_input (margin c) p then restrict (node_of p) at_least_0 (assume domain places) else assume domain places
    | _, _ => State (PositiveMap.empty _) (PositiveMap.empty _) (PositiveMap.empty _)
    end.

  Definition allowed_at (t : tolerance) (f : node_id) : polynomial :=
    match t with Absolute eps => const eps | Relative rel => const rel * raised f false 1 | Both eps rel => const eps + const rel * raised f false 1 end.

  Fixpoint assume_needs (terms : list term) (places : list (positive * place)) (s : state) : state :=
    match terms, places with
    | t :: terms, (strict, p) :: places => assume_needs terms places (if matches is_input t p then assume_positive (node_of p) strict s else s)
    | _, _ => s
    end.

  Definition output_passes (s : state) (goal : node_id * (extent * term * tolerance)) '(OutputAt p meant error slack needed equal) :=
    let '(n, (e, f, t)) := goal in
    matches is_input f p && (if e then shown_defined s f p else true) &&
    same (equations_of g (run g equal (assume_needs (needs f) needed s)) (Eqn assumed)) (var (node_of p) - var meant) &&
    defines g error (var n - var meant) && defines g slack (allowed_at t meant - raised error false 1) && nonnegative (ranges_of s slack).

  Variables (point : nat -> R) (env : node_id -> R).
  Hypothesis Satisfies : satisfies point env g.

  Lemma is_node_value n expected : is_node n expected = true -> env n = meaning point env expected.
  Proof.
    unfold is_node. destruct node_at eqn:N; [|easy]. destruct paired eqn:P; [|easy]. rewrite forallb_forall. intros All.
    rewrite (Satisfies _ _ N). apply (paired_meaning _ _ _ _ _ P), Forall_forall. auto using same_value.
  Qed.

  Lemma matches_value test inputs (Inputs : forall k n, test k n = true -> env n = inputs k) t :
    forall p, matches test t p = true -> env (node_of p) = value inputs t.
  Proof.
    induction t; intros p H; cbn [matches value] in *; passed; auto;
      repeat match goal with IH : forall p, matches _ ?t p = true -> _, M : matches _ ?t _ = true |- _ => apply IH in M; clear IH end;
      try (destruct t2; [..]; match goal with _ : env _ = value _ _, D : _ = true |- _ = abs_power _ _ => idtac end);
      try match goal with
          | D : defines g _ _ = true |- _ => rewrite (defines_value _ _ _ _ _ Satisfies D); autorewrite with eval
          | D : is_node _ _ = true |- _ => rewrite (is_node_value _ _ D); cbn [meaning]
          end;
      rewrite ?power_inverse, ?power_abs, ?power_even; repeat match goal with E : env _ = _ |- _ => rewrite E; clear E end; try reflexivity.
    - destruct node_at as [[]|] eqn:N; try easy. apply (Satisfies _ _ N).
    - ring.
    - destruct (Z.eqb_spec n 0) as [->|]; autorewrite with eval; trivial. rewrite <- H. now apply power_whole.
  Qed.

  Lemma is_input_value k n : is_input k n = true -> env n = point k.
  Proof. unfold is_input. destruct node_at as [[]|] eqn:N; try easy. intros ->%Nat.eqb_eq. apply (Satisfies _ _ N). Qed.

  (* A branch whose steps show that 1 = 0 is never taken. *)
  Lemma branch_defined s first t p (Goal : Prop) : true_state env s ->
    same (equations_of g (run g first s) (Eqn assumed)) (const 1) || shown_defined (run g first s) t p = true ->
    (forall s, true_state env s -> shown_defined s t p = true -> Goal) -> Goal.
  Proof.
    intros T%(run_true _ _ _ Satisfies first) [Absurd%(same_value env)|D]%orb_prop; eauto.
    rewrite (equations_true _ _ _ Satisfies _ T), eval_const, Q2R_1 in Absurd. lra.
  Qed.

  Lemma shown_defined_sound t : forall s p, true_state env s -> matches is_input t p = true -> shown_defined s t p = true -> defined point t.
  Proof.
    assert (Value := matches_value _ _ is_input_value).
    induction t; intros s p T M D; cbn [matches shown_defined defined] in *; passed; repeat split; eauto 2;
      assert (Encloses := ranges_true _ _ T); assert (Hold := equations_true _ _ _ Satisfies _ T);
      repeat match goal with M : matches _ ?t _ = true |- context [value point ?t] => rewrite <- (Value _ _ M) end.
    - eapply is_nonzero_value; eassumption.
    - intros Negative. destruct (Z.leb_spec 0 n); [lia|]. eapply is_nonzero_value; eassumption.
    - match goal with H : _ || _ = true |- _ => apply orb_prop in H as [Above|[Base Exponent]%andb_prop] end.
      + left. eapply is_above_0_value; eassumption.
      + eapply nonnegative_in in Base; [|apply Encloses]. eapply positive_in in Exponent; [|apply Encloses]. lra.
    - intros ->. destruct function_eq_dec; [eapply is_above_0_value; eassumption | easy].
    - intros Sign. eapply branch_defined; [apply assume_positive_true | | ]; eauto.
    - intros Sign. eapply branch_defined; [apply assume_nonpositive_true | | ]; eauto.
  Qed.

  Definition supplies (sources : list node_id) (values : nat -> R) := forall k n, nth_error sources k = Some n -> env n = values k.

  Lemma row_value sources values n : supplies sources values -> forall p, row sources n = Some p -> eval env p = weighted_sum values n.
  Proof.
    intros S. destruct n as [bias weights]. unfold row, weighted_sum.
    induction weights as [|[from w] weights IH]; intros p; cbn [fold_right]; [intros [= <-]; apply eval_const|].
    destruct nth_error eqn:N; [|easy]. destruct (fold_right _ (Some _) weights); [|easy]. intros [= <-].
    autorewrite with eval. now rewrite (S _ _ N), IH.
  Qed.

  Lemma output_nodes_supply network : forall sources values places,
    supplies sources values -> supplies (output_nodes sources network places) (output network values).
  Proof.
    induction network as [|[activation neurons] network IH]; intros sources values places S; trivial.
    destruct places as [|found places]; [now intros [|]|]. cbn [output_nodes]. destruct all_pairs eqn:All; [|now intros [|]].
    apply IH. clear IH. revert found All. induction neurons as [|n neurons IH]; intros [|[sum p] found]; try easy; [now intros _ [|]|].
    intros [M Rest]%andb_prop [|k]; [|exact (IH _ Rest k)]. intros ? [= <-]. unfold neuron_matches in M.
    destruct row eqn:Row; [|easy]. apply andb_prop in M as [D M]. revert M. apply matches_value. intros _ ? <-%Pos.eqb_eq.
    rewrite (defines_value _ _ _ _ _ Satisfies D). exact (row_value _ _ _ S _ Row).
  Qed.

  Lemma input_nodes_supply l : forall first, supplies (input_nodes first l) (fun k => point (first + k)).
  Proof.
    induction l as [|[] l IH]; intros first; try now intros [|]. cbn [input_nodes]. destruct is_input eqn:Is; [|now intros [|]].
    intros [|j] n; [intros [= <-]; rewrite Nat.add_0_r; now apply is_input_value | rewrite Nat.add_succ_r; apply (IH (S first))].
  Qed.

  Lemma assume_true domain : Forall (holds point) domain -> forall places, true_state env (assume domain places).
  Proof.
    assert (Empty : true_state env (assume [] [])) by (split; [|split]; intros k a; cbn; now rewrite PositiveMap.gempty).
    induction 1 as [|c domain H _ IH]; intros [|p places]; trivial. cbn [assume]. destruct matches eqn:M; trivial.
    apply restrict_true, IH. rewrite (matches_value _ _ is_input_value _ _ M). now apply at_least_0_in, margin_holds.
  Qed.

  Lemma assume_needs_true terms : Forall (fun t => 0 < value point t) terms ->
    forall places s, true_state env s -> true_state env (assume_needs terms places s).
  Proof.
    induction 1 as [|t terms H _ IH]; intros [|[strict p] places] s T; trivial. apply IH. destruct matches eqn:M; trivial.
    apply assume_positive_true, T. now rewrite (matches_value _ _ is_input_value _ _ M).
  Qed.

  Lemma output_passes_sound s n e f t p : true_state env s -> output_passes s (n, (e, f, t)) p = true ->
    holds_on e (defined point f) (Rabs (env n - value point f) <= allowed t (value point f)).
  Proof.
    destruct p as [p meant error slack needed equal]. cbn [output_passes]. rewrite !andb_true_iff.
    intros T (((((M & D) & Equal%(same_value env)) & Error) & Slack) & Sign).
    enough (Bound : holds_on WhereDefined (defined point f) (Rabs (env n - value point f) <= allowed t (value point f))).
    { destruct e; trivial. split; [|apply Bound]; exact (shown_defined_sound _ _ _ T M D). }
    intros Needs%needs_met. rewrite (equations_true _ _ _ Satisfies), eval_minus, !eval_var in Equal
      by now apply (run_true _ _ _ Satisfies), assume_needs_true.
    rewrite <- (matches_value _ _ is_input_value _ _ M). replace (env (node_of p)) with (env meant) by lra. clear Equal.
    eapply nonnegative_in in Sign; [|apply ranges_true, T]. rewrite (defines_value _ _ _ _ _ Satisfies Slack) in Sign.
    destruct t; cbn [allowed_at allowed] in *; autorewrite with eval in Sign; rewrite (defines_value _ _ _ _ _ Satisfies Error) in Sign;
      autorewrite with eval in Sign; rewrite !power_abs in Sign; lra.
  Qed.
End Matching.

Definition check (domain : list condition) (network : list layer) (goals : list (extent * term * tolerance)) (c : certificate) : bool :=
  let g := graph_of (nodes c) in
  let outputs := output_nodes g (input_nodes g 0 (nodes c)) network (neuron_places c) in
  let final := run g (program c) (assume g domain (condition_places c)) in
  (length outputs =? length goals) && all_pairs (output_passes g final) (List.combine outputs goals) (output_places c).

(* The claim for the outputs from the k-th on. *)
Fixpoint accurate network point (k : nat) (goals : list (extent * term * tolerance)) : Prop :=
  match goals with
  | [] => True
  | (e, f, t) :: rest =>
      let this := holds_on e (defined point f) (Rabs (output network point k - value point f) <= allowed t (value point f)) in
      match rest with [] => this | _ => this /\ accurate network point (S k) rest end
  end.

Theorem check_sound domain network goals c : check domain network goals c = true ->
  forall point, Forall (holds point) domain -> accurate network point 0 goals.
Proof.
  unfold check. intros [Length%Nat.eqb_eq All]%andb_prop point Domain. destruct (graph_satisfied point (nodes c)) as [env Satisfies].
  set (g := graph_of (nodes c)) in *.
  assert (T := run_true _ _ _ Satisfies (program c) _ (assume_true _ _ _ Satisfies _ Domain (condition_places c))).
  assert (Supplies := output_nodes_supply _ _ _ Satisfies network _ point (neuron_places c) (input_nodes_supply _ _ _ Satisfies (nodes c) 0)).
  change (output network point) with (fun k => output network point (0 + k)%nat) in Supplies.
  revert Length All Supplies. generalize (output_nodes g (input_nodes g 0 (nodes c)) network (neuron_places c)) (output_places c).
  revert T. generalize (run g (program c) (assume g domain (condition_places c))) 0%nat. intros s k T. revert k.
  induction goals as [|[[e f] t] goals IH]; intros k [|n outputs] [|p places]; try easy. intros [= Length] [This Rest]%andb_prop Supplies.
  apply (output_passes_sound _ _ _ Satisfies _ _ _ _ _ _ T) in This. rewrite (Supplies 0%nat n eq_refl), Nat.add_0_r in This.
  destruct goals; [exact This | split; [exact This|]]. apply (IH _ _ _ Length Rest).
  intros j. rewrite Nat.add_succ_comm. apply (Supplies (S j)).
Qed.

(* The numbers of a certificate are written as floats, which Coq reads quickly. Nothing rests on how they are converted. *)
Definition exactly (x : PrimFloat.float) : Q :=
  match FloatOps.Prim2SF x with
  | SpecFloat.S754_finite negative m e => reduce (((if negative then Zneg m else Zpos m) # 1) * 2 ^ e)
  | _ => 0
  end.

Definition plain (n : node_id) := Factor n true 1.
Definition monomial_of (c : Q) (m : monomial) := (c, m).
Definition multiple (c : Q) (n : node_id) := (c, [plain n]).
