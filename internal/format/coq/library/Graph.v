(* The graph. Each node is a real function of the point, given by an operation on earlier nodes.
   It holds the formula, the network, and every quantity that the proof speaks of. *)
From Epsnet Require Export Limit.
Require Export FMapPositive.

Inductive node :=
| NInput (k : nat) | NPi
| NPolynomial (p : polynomial)
| NApply (f : function) (a : node_id) | NPow (a b : node_id) | NMax (a b : node_id) | NSelect (m a b : node_id)
| NCurve (c : curve) (s : node_id) (w : polynomial)
| NRatio (s w : node_id) (apex : Q)
| NTimesLn (a : node_id) | NTail (f : function) (k : nat) (knot a : node_id).

Definition meaning (point : nat -> R) (env : node_id -> R) (n : node) : R :=
  match n with
  | NInput k => point k | NPi => PI
  | NPolynomial p => eval env p
  | NApply f a => function_value f (env a)
  | NPow a b => abs_power (env a) (env b)
  | NMax a b => Rmax (env a) (env b)
  | NSelect m a b => if Rlt_dec 0 (env m) then env a else env b
  | NCurve c s w => curve_value c (env s) (eval env w)
  | NRatio s w apex => if Req_EM_T (env w) 0 then Q2R apex else env s / env w
  | NTimesLn a => env a * ln (env a)
  | NTail f k z a => tail (derivative f) k (env z) (env a)
  end.

Definition graph := PositiveMap.t node.
Definition node_at (g : graph) (n : node_id) := PositiveMap.find n g.
Definition satisfies point env (g : graph) := forall i n, node_at g i = Some n -> env i = meaning point env n.

Definition variables (p : polynomial) := flat_map (fun t => map (fun '(Factor n _ _) => n) (snd t)) p.
Definition arguments (n : node) : list node_id :=
  match n with
  | NInput _ | NPi => []
  | NPolynomial p => variables p
  | NApply _ a | NTimesLn a => [a]
  | NPow a b | NMax a b | NRatio a b _ | NTail _ _ a b => [a; b]
  | NSelect m a b => [m; a; b]
  | NCurve _ s w => s :: variables w
  end.

Lemma eval_local env env' p : (forall a, In a (variables p) -> env a = env' a) -> eval env p = eval env' p.
Proof.
  induction p as [|[c m] p IH]; simpl; trivial. intros H. rewrite IH by auto using in_or_app. do 2 f_equal. clear IH.
  induction m as [|[n odd e] m IH]; simpl in *; trivial. rewrite IH, H; auto.
Qed.

Lemma meaning_local point env env' n : (forall a, In a (arguments n) -> env a = env' a) -> meaning point env n = meaning point env' n.
Proof. destruct n; simpl; intros H; rewrite ?(eval_local env env'), ?H by auto; trivial. Qed.

(* Nodes are numbered from 1. One that reads a later node is left out, and so means nothing. *)
Fixpoint add_nodes (next : node_id) (nodes : list node) (g : graph) : graph :=
  match nodes with
  | [] => g
  | n :: rest => add_nodes (Pos.succ next) rest (if forallb (fun a => Pos.ltb a next) (arguments n) then PositiveMap.add next n g else g)
  end.
Definition graph_of nodes := add_nodes 1%positive nodes (PositiveMap.empty node).

Lemma graph_satisfied point nodes : exists env, satisfies point env (graph_of nodes).
Proof.
  set (Settled next env g := forall env', (forall a, (a < next)%positive -> env' a = env a) -> satisfies point env' g).
  assert (H : forall next env g, Settled next env g -> exists env, satisfies point env (add_nodes next nodes g)).
  { induction nodes as [|n nodes IH]; intros next env g S; simpl; [exists env; now apply S|].
    apply (IH _ (fun a => if Pos.eqb a next then meaning point env n else env a)). intros env' Agree.
    assert (Before : forall a, (a < next)%positive -> env' a = env a).
    { intros a L. rewrite Agree by lia. destruct (Pos.eqb_spec a next); [lia | trivial]. }
    destruct forallb eqn:Earlier; [|now apply S]. intros i m. unfold node_at. rewrite PositiveMapAdditionalFacts.gsspec.
    destruct PositiveMap.E.eq_dec as [->|]; [|now apply S]. intros [= <-]. rewrite Agree, Pos.eqb_refl by lia.
    apply meaning_local. intros a Ha. symmetry. apply Before, Pos.ltb_lt. revert a Ha. now apply forallb_forall. }
  apply (H _ (fun _ => 0)). intros env _ i n. unfold node_at. now rewrite PositiveMap.gempty.
Qed.

(* Reports whether a node is the given polynomial. *)
Definition defines (g : graph) (n : node_id) (p : polynomial) := match node_at g n with Some (NPolynomial q) => same q p | _ => false end.

Lemma defines_value point env g n p : satisfies point env g -> defines g n p = true -> env n = eval env p.
Proof.
  unfold defines. intros S. destruct node_at as [[]|] eqn:N; try easy. intros H. rewrite (S _ _ N). now apply same_value.
Qed.

Definition enclose_select M A B := if is_positive M then A else if nonpositive M then B else hull A B.

Lemma select_in m a b M A B : m ∈ M -> a ∈ A -> b ∈ B -> (if Rlt_dec 0 m then a else b) ∈ enclose_select M A B.
Proof.
  intros Hm Ha Hb. unfold enclose_select. generalize (positive_in m M) (nonpositive_in m M).
  destruct is_positive, nonpositive, Rlt_dec; intros P N; trivial; try (apply hull_in; now auto); intuition lra.
Qed.

(* Encloses a node from its arguments. *)
Definition enclose_node (n : node) : ranges -> I.type :=
  match n with
  | NInput _ => fun _ => I.whole
  | NPi => fun _ => I.pi prec
  | NPolynomial p => enclose_polynomial p
  | NApply f a => fun rs => enclose_function f (rs a)
  | NPow a b => fun rs => enclose_abs_power (rs a) (rs b)
  | NMax a b => fun rs => maximum (rs a) (rs b)
  | NSelect m a b => fun rs => enclose_select (rs m) (rs a) (rs b)
  | NCurve c s w => if same w (const 1) then let ps := pieces c in fun rs => enclose_above_line ps I.zero I.zero (rs s) else fun _ => I.whole
  | NRatio s w _ => fun rs => if nonzero (rs w) then div (rs s) (rs w) else I.whole
  | NTimesLn a => fun rs => enclose_times_ln (rs a)
  | NTail _ _ _ _ => fun _ => I.whole
  end.

Lemma node_in point env n : bounds env (meaning point env n) (enclose_node n).
Proof.
  intros rs H. destruct n; cbn [enclose_node meaning]; try solve [enclose].
  - now apply select_in.
  - destruct same eqn:One; [|enclose]. rewrite (same_value _ _ _ One), eval_const, Q2R_1.
    apply (inside_eq _ _ _ (above_line_in c _ _ _ _ _ _ (H s) zero_in zero_in)). ring.
  - destruct nonzero eqn:N; [|enclose]. apply (nonzero_in (env w)) in N; trivial. destruct Req_EM_T; [easy | enclose].
  - now apply times_ln_in.
Qed.

Global Opaque enclose_node.
